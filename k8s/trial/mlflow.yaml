apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: mlflow}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 5Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: mlflow}
spec:
  selector: {app.kubernetes.io/name: mlflow}
  ports: [{port: 5000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mlflow}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: mlflow}}
  template:
    metadata: {labels: {app.kubernetes.io/name: mlflow}}
    spec:
      containers:
      - name: server
        image: oncosift
        command:
        - mlflow
        - server
        - --host=0.0.0.0
        - --port=5000
        - --workers=1
        - --backend-store-uri=sqlite:////data/mlflow.db
        - --artifacts-destination=/data/artifacts
        # The pods' name for it, and a forwarded port's. Any other gets 403.
        - --allowed-hosts=mlflow:5000,localhost:*,127.0.0.1:*
        env:
        - {name: MLFLOW_SERVER_ENABLE_JOB_EXECUTION, value: "false"}
        - {name: MLFLOW_MODEL_CATALOG_URI, value: ""}
        readinessProbe:
          httpGet: {path: /health, port: 5000}
          periodSeconds: 3
        resources:
          requests: {cpu: 100m, memory: 1Gi}
          limits: {memory: 2Gi}
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: mlflow}}
