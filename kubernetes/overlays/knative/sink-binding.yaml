apiVersion: sources.knative.dev/v1
kind: SinkBinding
metadata:
  name: tailrace
spec:
  subject: {apiVersion: apps/v1, kind: Deployment, name: tailrace}
  sink:
    ref: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: tailrace}
