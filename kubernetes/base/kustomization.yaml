apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service-account.yaml
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
# The ConfigMap's name ends in a hash of the file, so a change rolls the pods.
configMapGenerator:
  - name: tailrace
    files: [tailrace.yaml]
