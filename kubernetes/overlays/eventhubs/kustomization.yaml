apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
configMapGenerator:
  - name: tailrace
    behavior: replace
    files: [tailrace.yaml]
patches:
  - path: identity.yaml
  - path: pod-label.yaml
