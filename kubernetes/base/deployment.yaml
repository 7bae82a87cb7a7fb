apiVersion: apps/v1
kind: Deployment
metadata:
  name: tailrace
  labels:
    app.kubernetes.io/name: tailrace
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    # A mistake in the file ends the new pod, and leaves both old ones running.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: tailrace
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tailrace
    spec:
      serviceAccountName: tailrace
      # The Service would otherwise add variables whose names start with TAILRACE_.
      enableServiceLinks: false
      # SIGTERM drains for up to 10 s.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tailrace
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tailrace
      containers:
        - name: tailrace
          image: tailrace
          imagePullPolicy: IfNotPresent
          args: [serve, --host, 0.0.0.0, --config, /etc/tailrace/tailrace.yaml]
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: TAILRACE_DATABASE
              valueFrom:
                secretKeyRef: {name: tailrace, key: database}
            - name: TAILRACE_TOKEN
              valueFrom:
                secretKeyRef: {name: tailrace, key: token}
            - name: TAILRACE_MASTER_KEY
              valueFrom:
                secretKeyRef: {name: tailrace, key: master-key, optional: true}
          # Five minutes, since start-up waits for the databases and grows with the number of tables.
          startupProbe:
            httpGet: {path: /q/health/started, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          # For the default heap of 84 MB. A CPU limit would only slow catching up.
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/tailrace, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: tailrace}
        - name: tmp
          emptyDir: {}
