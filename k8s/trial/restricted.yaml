# What both servers share: the restricted Pod Security standard, and one writer to their volume.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  strategy: {type: Recreate}
  template:
    spec:
      # A Service named mlflow would set MLFLOW_PORT=tcp://…, which stops the server.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: server
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: data, mountPath: /data}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - {name: tmp, emptyDir: {}}
