apiVersion: apps/v1
kind: Deployment
metadata:
  name: tailrace
spec:
  template:
    spec:
      containers:
        - name: tailrace
          env:
            - name: KAFKA_USERNAME
              valueFrom:
                secretKeyRef: {name: tailrace-kafka, key: username}
            - name: KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: tailrace-kafka, key: password}
