apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: tailrace
spec:
  # Tailrace's guarantee ends when the Broker accepts an event. From there, these retries apply.
  delivery:
    retry: 10
    backoffPolicy: exponential
    backoffDelay: PT0.5S
