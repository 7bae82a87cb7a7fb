apiVersion: v1
kind: ServiceAccount
metadata:
  name: tailrace
  labels:
    app.kubernetes.io/name: tailrace
# Leases are in the home database, so Tailrace never calls Kubernetes.
automountServiceAccountToken: false
