# Written by k8s/generate.py from the code behind `oncosift submit k8s`.
apiVersion: batch/v1
kind: Job
metadata:
  name: oncosift-tasks
  labels:
    app.kubernetes.io/name: oncosift
    app.kubernetes.io/component: task
    oncosift/study: oncosift
    oncosift/submission: oncosift
spec:
  completionMode: Indexed
  completions: 6
  parallelism: 6
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions:
      - type: DisruptionTarget
        status: 'True'
    - action: FailIndex
      onExitCodes:
        containerName: oncosift
        operator: In
        values:
        - 2
  podReplacementPolicy: Failed
  ttlSecondsAfterFinished: 604800
  template:
    metadata:
      labels:
        app.kubernetes.io/name: oncosift
        app.kubernetes.io/component: task
        oncosift/study: oncosift
        oncosift/submission: oncosift
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: oncosift
        image: oncosift:0.1.0
        args:
        - task
        - $(SPEC)
        - --set
        - device=cpu
        envFrom:
        - secretRef:
            name: oncosift
            optional: true
        - configMapRef:
            name: oncosift-study
        resources:
          requests:
            cpu: '1'
            memory: 8192Mi
          limits:
            cpu: '1'
            memory: 8192Mi
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - name: tmp
          mountPath: /tmp
      volumes:
      - name: tmp
        emptyDir: {}
