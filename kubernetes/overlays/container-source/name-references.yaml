# Tells Kustomize where a ContainerSource names the ConfigMap, whose name gets a hash.
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - kind: ContainerSource
        path: spec/template/spec/volumes/configMap/name
