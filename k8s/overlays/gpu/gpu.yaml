# Written by k8s/generate.py from the code behind `oncosift submit k8s`.
apiVersion: batch/v1
kind: Job
metadata:
  name: oncosift-tasks
spec:
  template:
    spec:
      containers:
      - name: oncosift
        args:
        - task
        - $(SPEC)
        - --set
        - device=cuda
        resources:
          requests:
            cpu: '1'
            memory: 8192Mi
            nvidia.com/gpu: '1'
          limits:
            cpu: '1'
            memory: 8192Mi
            nvidia.com/gpu: '1'
      tolerations:
      - key: nvidia.com/gpu
        operator: Exists
