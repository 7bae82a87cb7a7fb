apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - container-source.yaml
components:
  - ../../components/broker
configurations:
  - name-references.yaml
patches:
  - path: no-deployment.yaml
