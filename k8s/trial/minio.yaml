apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: minio}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 20Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: minio}
spec:
  selector: {app.kubernetes.io/name: minio}
  ports: [{port: 9000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: minio}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: minio}}
  template:
    metadata: {labels: {app.kubernetes.io/name: minio}}
    spec:
      containers:
      - name: server
        image: quay.io/minio/minio:RELEASE.2025-01-20T14-49-07Z
        # On a single drive, a folder is a bucket.
        command: [sh, -c, mkdir -p /data/minio/studies && exec minio server /data/minio --certs-dir /tmp/certs]
        env:
        - {name: MINIO_ROOT_USER, valueFrom: {secretKeyRef: {name: oncosift, key: AWS_ACCESS_KEY_ID}}}
        - {name: MINIO_ROOT_PASSWORD, valueFrom: {secretKeyRef: {name: oncosift, key: AWS_SECRET_ACCESS_KEY}}}
        - {name: MINIO_BROWSER, value: "off"}
        - {name: MINIO_UPDATE, value: "off"}
        - {name: HOME, value: /tmp}
        readinessProbe:
          httpGet: {path: /minio/health/ready, port: 9000}
          periodSeconds: 3
        resources:
          requests: {cpu: 100m, memory: 512Mi}
          limits: {memory: 2Gi}
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: minio}}
