apiVersion: v1
kind: ServiceAccount
metadata:
  name: tailrace
  annotations:
    # Replace this with the client id of an identity that may send to the hub.
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000
