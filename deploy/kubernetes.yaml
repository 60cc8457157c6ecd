# Three replicas on PostgreSQL, for Kubernetes 1.30 or later. README.md here has the three secrets to make first.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: croupier
spec:
  replicas: 3
  minReadySeconds: 60 # Time for gateways to find each new replica: gRPC looks a name up at most twice a minute.
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: croupier }
  template:
    metadata:
      labels: { app: croupier }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9090" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would set CROUPIER_ variables, and those are the engine's flags.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: croupier }
      containers:
        - name: croupier
          image: croupier # Wherever you have pushed it.
          args:
            - --listen=0.0.0.0:50051
            - --metrics-listen=0.0.0.0:9090
            - --token-file=/secrets/tokens/tokens
            - --tls-cert=/secrets/tls/tls.crt
            - --tls-key=/secrets/tls/tls.key
            - --max-connection-age=10m
            - --log-format=json
          env:
            - name: CROUPIER_STORE
              valueFrom:
                secretKeyRef: { name: croupier-store, key: url }
            - { name: PGPASSFILE, value: /secrets/store/pgpass }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          livenessProbe:
            httpGet: { path: /livez, port: metrics }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
          lifecycle:
            preStop:
              sleep: { seconds: 5 } # It goes on serving while it is taken out of the service.
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 1Gi } # The engine reads this as its --max-memory.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: # With subPath, they would not follow a change to the secret.
            - { name: store, mountPath: /secrets/store, readOnly: true }
            - { name: tokens, mountPath: /secrets/tokens, readOnly: true }
            - { name: tls, mountPath: /secrets/tls, readOnly: true }
      volumes:
        - name: store
          secret: { secretName: croupier-store, defaultMode: 0440 }
        - name: tokens
          secret: { secretName: croupier-tokens, defaultMode: 0440 }
        - name: tls
          secret: { secretName: croupier-tls, defaultMode: 0440 }
      terminationGracePeriodSeconds: 15
---
apiVersion: v1
kind: Service
metadata:
  name: croupier
spec:
  clusterIP: None # A client then gets every replica's address, and can balance its calls among them.
  selector: { app: croupier }
  ports:
    - { name: grpc, port: 50051 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: croupier
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: croupier }
