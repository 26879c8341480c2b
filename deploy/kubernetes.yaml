# Replicas on a PostgreSQL that you already run. Build and push the image, name it below, and then:
#   kubectl create secret generic lagcast \
#     --from-literal=LAGCAST_DATABASE=postgres://USER:PASSWORD@HOST/DATABASE \
#     --from-literal=LAGCAST_API_KEY=$(openssl rand -hex 24)
#   kubectl apply -f kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lagcast
spec:
  replicas: 2
  selector:
    matchLabels: {app: lagcast}
  template:
    metadata:
      labels: {app: lagcast}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before the stop, the server's 25 seconds to drain, and some to spare.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: lagcast
          image: lagcast:0.1.0
          envFrom:
            - secretRef: {name: lagcast}
          env:
            - {name: LAGCAST_THREADS, value: "2"}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            # The server takes half of the limit as its budget, and its caches can fill that.
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          # The port opens before migrations, and answers after them.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 120
          # Liveness leaves the database out: a restart would not bring it back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Lets the Service stop sending requests before the port closes.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: lagcast
spec:
  selector: {app: lagcast}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lagcast
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: lagcast}
