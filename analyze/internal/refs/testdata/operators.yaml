apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web}
spec: {secretName: tls, issuerRef: {name: ca, group: ""}, keystores: {jks: {passwordSecretRef: {name: jks, key: password}}}}
# -> Issuer default/ca (issuer)
# -> Secret default/jks (keystore password, key password)
# <- Secret default/tls (certificate, generated)
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: public}, spec: {issuerRef: {kind: ClusterIssuer, name: acme}}}
# -> ClusterIssuer acme (issuer)
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: ca}
spec: {ca: {secretName: root}, acme: {privateKeySecretRef: {name: account}, solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: dns, key: token}}}}]}}
# -> Secret default/root (ca)
# -> Secret default/dns (credentials, key token)
# <- Secret default/account (account key, generated)
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a, annotations: {cert-manager.io/cluster-issuer: acme}}, spec: {tls: [{secretName: a-tls}]}}
# -> ClusterIssuer acme (issuer)
# -> Secret default/a-tls (tls, generated)
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: b, annotations: {cert-manager.io/issuer: ca}}}
# -> Issuer default/ca (issuer)
---
{apiVersion: trust.cert-manager.io/v1alpha1, kind: Bundle, metadata: {name: roots}, spec: {target: {configMap: {key: a}, secret: {key: a}}}}
# <- ConfigMap default/roots (trust bundle, generated)
# <- Secret default/roots (trust bundle, generated)
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: db}
spec:
  secretStoreRef: {name: vault}
  data: [{sourceRef: {storeRef: {kind: ClusterSecretStore, name: cloud}}}]
  dataFrom: [{sourceRef: {generatorRef: {kind: Password, name: random}}}]
  target: {name: db-password, template: {templateFrom: [{configMap: {name: t, items: [{key: k}]}}, {secret: {name: t}}]}}
# -> SecretStore default/vault (store)
# -> ClusterSecretStore cloud (store)
# -> Password default/random (generator)
# -> ConfigMap default/t (template, key k)
# -> Secret default/t (template)
# <- Secret default/db-password (externalSecret, generated)
---
{apiVersion: external-secrets.io/v1alpha1, kind: PushSecret, metadata: {name: p}, spec: {selector: {secret: {name: out}}}}
# -> Secret default/out (source)
---
{apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret, metadata: {name: registry}, spec: {}}
# <- Secret default/registry (externalSecret, generated)
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata: {name: vault}
spec: {provider: {vault: {caProvider: {type: ConfigMap, name: ca, key: crt}, auth: {tokenSecretRef: {name: vault, key: token}, kubernetes: {serviceAccountRef: {name: eso}}}}}}
# -> ConfigMap default/ca (ca, key crt)
# -> Secret default/vault (credentials, key token)
# -> ServiceAccount default/eso (serviceAccount)
---
{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: sealed}}
# <- Secret default/sealed (sealedSecret, generated)
---
{apiVersion: isindir.github.com/v1alpha3, kind: SopsSecret, metadata: {name: s}, spec: {secretTemplates: [{name: sops}]}}
# <- Secret default/sops (sops, generated)
---
{apiVersion: secrets-store.csi.x-k8s.io/v1, kind: SecretProviderClass, metadata: {name: s}, spec: {secretObjects: [{secretName: csi}]}}
# <- Secret default/csi (synced secret, generated)
---
{apiVersion: secrets.hashicorp.com/v1beta1, kind: VaultStaticSecret, metadata: {name: s}, spec: {destination: {create: true, name: static}}}
# <- Secret default/static (synced secret, generated)
---
{apiVersion: onepassword.com/v1, kind: OnePasswordItem, metadata: {name: item}}
# <- Secret default/item (synced secret, generated)
---
{apiVersion: batch/v1, kind: Job, metadata: {name: certgen}, spec: {template: {metadata: {labels: {app: gen}}, spec: {containers: [{args: [create, --secret-name=admission]}]}}}}
# <- Secret default/admission (source, generated)
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker}
spec: {scaleTargetRef: {name: worker}, triggers: [{authenticationRef: {name: queue}}, {authenticationRef: {kind: ClusterTriggerAuthentication, name: cloud}}]}
# -> Deployment default/worker (scaleTarget)
# -> TriggerAuthentication default/queue (authentication)
# -> ClusterTriggerAuthentication cloud (authentication)
# <- HorizontalPodAutoscaler default/keda-hpa-worker (autoscaler, generated)
---
{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: j}, spec: {jobTargetRef: {template: {spec: {serviceAccountName: jobs}}}}}
# -> ServiceAccount default/jobs (serviceAccount)
---
{apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, metadata: {name: queue}, spec: {secretTargetRef: [{name: q, key: url}], configMapTargetRef: [{name: q, key: host}]}}
# -> Secret default/q (credentials, key url)
# -> ConfigMap default/q (credentials, key host)
---
{apiVersion: v1, kind: Service, metadata: {name: web, labels: {app: web}}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: web, labels: {team: shop}}
spec:
  selector: {matchLabels: {app: web}}
  namespaceSelector: {any: true}
  endpoints: [{params: {secret: [not-a-reference]}, basicAuth: {password: {name: scrape, key: password}}, tlsConfig: {ca: {configMap: {name: ca, key: crt}}}}]
# -> Service default/web (monitors)
# -> Secret default/scrape (credentials, key password)
# -> ConfigMap default/ca (credentials, key crt)
---
{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: gen}, spec: {selector: {matchLabels: {app: gen}}}}
# -> Job default/certgen (monitors)
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec:
  serviceAccountName: prometheus
  secrets: [etcd]
  configMaps: [targets]
  additionalScrapeConfigs: {name: more, key: more.yaml}
  alerting: {alertmanagers: [{name: alerts, namespace: default, port: web}]}
  serviceMonitorSelector: {matchLabels: {team: shop}}
  podMonitorSelector: {}
  podMonitorNamespaceSelector: {}
# -> ServiceAccount default/prometheus (serviceAccount)
# -> Secret default/etcd (volume)
# -> ConfigMap default/targets (volume)
# -> Secret default/more (configuration, key more.yaml)
# -> Service default/alerts (alertmanager)
# <- Service default/prometheus-operated (governing service, generated)
# -> ServiceMonitor default/web (selects)
# -> PodMonitor default/gen (selects)
---
{apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, metadata: {name: main}, spec: {configSecret: routes}}
# -> Secret default/routes (configuration)
# <- Service default/alertmanager-operated (governing service, generated)
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata: {name: d}
spec:
  resources: [{apiVersion: v1, resource: services, labelSelector: {matchLabels: {app: web}}}, {apiVersion: batch/v1, resource: jobs, annotationSelector: {matchAnnotations: {a: b}}}]
  hooks: {sync: {webhook: {url: "http://sync.default.svc:80/sync"}}, finalize: {webhook: {service: {namespace: default, name: finalize}}}, customize: {webhook: {url: "https://example.com/c"}}}
# <- Service default/web (parent)
# -> Service default/sync (hook)
# -> Service default/finalize (hook)
---
{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: pg}}
# <- Secret default/pg-app (operator output, generated)
# <- Secret default/pg-superuser (operator output, generated)
# <- Secret default/pg-ca (operator output, generated)
# <- Secret default/pg-server (operator output, generated)
# <- Secret default/pg-replication (operator output, generated)
# <- Service default/pg-rw (operator output, generated)
# <- Service default/pg-ro (operator output, generated)
# <- Service default/pg-r (operator output, generated)
---
{apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaUser, metadata: {name: producer}}
# <- Secret default/producer (operator output, generated)
