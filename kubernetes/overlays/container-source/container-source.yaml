apiVersion: sources.knative.dev/v1
kind: ContainerSource
metadata:
  name: tailrace
spec:
  sink:
    ref: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: tailrace}
  # The pod of base/deployment.yaml. There is only one, so nothing is spread.
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tailrace
    spec:
      serviceAccountName: tailrace
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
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
