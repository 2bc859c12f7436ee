# MinIO and MLflow for trying oncosift on a cluster: one replica each, no TLS, and no login to MLflow.
# Create the Secret `oncosift` first, as docs/kubernetes.md shows.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- minio.yaml
- mlflow.yaml
patches:
- path: restricted.yaml
  target: {kind: Deployment}
images:
- {name: oncosift, newName: oncosift, newTag: 0.1.0}
