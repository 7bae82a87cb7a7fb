apiVersion: eventing.knative.dev/v1beta2
kind: EventType
metadata:
  name: tailrace-insert
spec:
  type: dev.tailrace.change.insert
  description: A row was inserted.
  reference: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: tailrace}
---
apiVersion: eventing.knative.dev/v1beta2
kind: EventType
metadata:
  name: tailrace-update
spec:
  type: dev.tailrace.change.update
  description: A row was updated.
  reference: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: tailrace}
---
apiVersion: eventing.knative.dev/v1beta2
kind: EventType
metadata:
  name: tailrace-delete
spec:
  type: dev.tailrace.change.delete
  description: A row was deleted.
  reference: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: tailrace}
---
apiVersion: eventing.knative.dev/v1beta2
kind: EventType
metadata:
  name: tailrace-truncate
spec:
  type: dev.tailrace.change.truncate
  description: A table was emptied.
  reference: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: tailrace}
---
apiVersion: eventing.knative.dev/v1beta2
kind: EventType
metadata:
  name: tailrace-snapshot
spec:
  type: dev.tailrace.change.snapshot
  description: A row as it is, read from its table.
  reference: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: tailrace}
