# Written by k8s/generate.py from the code behind `oncosift submit k8s`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- tasks.yaml
- reducer.yaml
