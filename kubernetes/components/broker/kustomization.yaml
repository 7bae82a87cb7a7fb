apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - broker.yaml
  - trigger.yaml
  - event-types.yaml
configMapGenerator:
  - name: tailrace
    behavior: replace
    files: [tailrace.yaml]
