apiVersion: v1
kind: ServiceAccount
metadata:
  name: tailrace
  annotations:
    # Replace this with the client id of an identity that may send to the hub.
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
---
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
