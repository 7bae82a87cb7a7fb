apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: new-orders
spec:
  broker: tailrace
  filter:
    attributes:
      type: dev.tailrace.change.insert
  subscriber:
    # Replace this with your consumer.
    ref: {apiVersion: v1, kind: Service, name: order-handler}
