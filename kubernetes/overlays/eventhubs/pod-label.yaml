apiVersion: apps/v1
kind: Deployment
metadata:
  name: tailrace
spec:
  template:
    metadata:
      labels:
        # Azure's webhook gives a pod with this label its token and the AZURE_ variables.
        azure.workload.identity/use: "true"
