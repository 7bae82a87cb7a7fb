apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tailrace
  labels:
    app.kubernetes.io/name: tailrace
spec:
  maxUnavailable: 1
  # A failing source makes its pod unready, which must not keep that pod's node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tailrace
