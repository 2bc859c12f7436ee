# Copy this folder, then set the spec, the image and the number of tasks that `oncosift check` gives.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../base
nameSuffix: '-1'
configMapGenerator:
- name: oncosift-study
  literals:
  - SPEC=s3://studies/lung/spec.yaml
images:
- name: oncosift
  newName: oncosift
  newTag: '0.1.0'
patches:
- path: size.yaml
- path: gpu.yaml
