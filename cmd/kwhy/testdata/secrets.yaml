# Every value that starts with "leak" is a secret, and every one that starts with "keep" is not.
# The test encodes each b64<text>, and turns each "# live" line into the marks of a captured and edited object.
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"v1","kind":"Secret","metadata":{"name":"db","namespace":"shop"},"stringData":{"phrase":"leak-01-applied"}}
  # live
data:
  phrase: b64<leak-02-in-a-secret>
  config.yaml: "b64<password: leak-03-in-a-file>"
  .dockerconfigjson: 'b64<{"auths":{"r.example":{"password":"leak-04-registry"}}}>'
stringdata: {misspelt: leak-05}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: app
  namespace: shop
  # live
data:
  mode: keep-01
  smtp_password: leak-06
  app.yaml: |
    queue:
      host: keep-02
      password: leak-07
      passwordFile: /etc/keep-03
    upstream: https://me:leak-08@api.example/v1
  app.json: '{"db": {"user": "keep-04", "pass": "leak-09"}}'
  init.sql: |
    CREATE USER app WITH PASSWORD 'leak-10';
  .env: |
    LEVEL=keep-05
    SESSION_SECRET=leak-11
  key: |
    -----BEGIN PRIVATE KEY-----
    leak-12
    -----END PRIVATE KEY-----
binaryData:
  settings: "b64<api_key: leak-13-binary>"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    example.com/api-token: leak-14
    kubernetes.io/change-cause: kubectl set env deploy/web API_KEY=leak-15
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","namespace":"shop"},"spec":{"template":{"spec":{"containers":[{"name":"main","args":["--api-key","leak-16"],"env":[{"name":"STRIPE_KEY","value":"leak-17"},{"name":"OLD_SECRET","value":"leak-18"}]}]}}}}
  # live
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: main
        image: web:keep-06
        args: [--api-key, leak-19, --client-secret=leak-20, --level, keep-07, --tls-secret=keep-08]
        env:
        - {name: STRIPE_KEY, value: leak-21}
        - {name: INNOCENT, value: leak-02-in-a-secret}
        - {name: JAVA_OPTS, value: -Dkeep-09 -Ddb.password=leak-22}
        - {name: REGION, value: keep-10}
        - {name: API_KEY, valueFrom: {secretKeyRef: {name: db, key: keep-11}}}
        envFrom: [configMapRef: {name: app}]
        livenessProbe:
          httpGet: {port: 80, path: "/health?token=leak-23", httpHeaders: [{name: Authorization, value: leak-24}]}
        lifecycle:
          postStart: {exec: {command: [sh, -c, "mysql -u root -pleak-25 < /init.sql"]}}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  namespace: shop
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]
  # live
spec:
  containers: [{name: main, image: web}]
status:
  phase: Running
  containerStatuses:
  - name: main
    restartCount: 9
    state: {waiting: {reason: CrashLoopBackOff}}
    lastState:
      terminated:
        exitCode: 1
        message: |
          keep-12: cannot log in with leak-02-in-a-secret, with this configuration:
          user: app
          password: leakword
          token: leak-26 and more
          dsn: amqp://app:leak-27@mq/
---
apiVersion: v1
kind: Event
metadata:
  name: web.1
  namespace: shop
  # live
involvedObject: {apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop}
type: Warning
reason: FailedCreate
lastTimestamp: "2026-01-01T00:00:00Z"
message: 'keep-13 refused {"name":"DB_SECRET","value":"leak-28"} and leak-03-in-a-file'
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  # live
spec:
  project: default
  destination: {server: https://kubernetes.default.svc, namespace: shop}
  source:
    repoURL: https://bot:leak-29@git.example/shop.git
    path: apps/shop
    helm:
      parameters: [{name: auth.rootPassword, value: leak-30}, {name: image.tag, value: keep-15}]
      values: |
        apiKey: leak-31
        replicas: keep-16
status:
  resources: [{group: apps, version: v1, kind: Deployment, namespace: shop, name: web}]
  conditions:
  - type: ComparisonError
    message: "`helm template . --set-string auth.rootPassword=leak-30 --set db.pass=leak-32` failed"
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cache
  namespace: shop
  # live
spec:
  values:
    auth: {password: leak-33, existingSecret: keep-17}
    secrets: {stripe: leak-34}
    extraObjects: [{kind: Secret, stringData: {a: leak-35}}]
  postRenderers:
  - kustomize:
      patches:
      - target: {kind: Secret}
        patch: |
          - op: add
            path: /stringData/phrase
            value: leak-36
          - {op: add, path: /data/other, value: b64<leak-40-patched>}
      - patch: |
          - op: add
            path: /spec/template/spec/containers/0/env/-
            value:
              value: leak-37
              name: SMTP_PASS
---
apiVersion: v1
kind: Secret
metadata: {name: broken, namespace: shop}
stringData:
  a: *leak-38
  b: "leak-39
