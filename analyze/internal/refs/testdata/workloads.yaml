apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels: {app: web}
  annotations: {kubernetes.io/psp: restricted}
  ownerReferences:
    - {apiVersion: apps/v1, kind: StatefulSet, name: web, controller: true, blockOwnerDeletion: true}
    - {apiVersion: v1, kind: Node, name: owner-node}
spec:
  nodeName: n1
  serviceAccountName: account
  serviceAccount: outdated
  priorityClassName: high
  runtimeClassName: gvisor
  imagePullSecrets: [{name: pull}, {}]
  resourceClaims: [{name: a, resourceClaimName: gpu}, {name: b, resourceClaimTemplateName: gpus}]
  containers:
    - env:
        - {name: PLAIN, value: x}
        - valueFrom: {configMapKeyRef: {name: env, key: a}}
        - valueFrom: {secretKeyRef: {name: env, key: b, optional: true}}
      envFrom: [{configMapRef: {name: all}}, {secretRef: {name: all}}]
    - name: without-env
  initContainers:
    - env: [{valueFrom: {configMapKeyRef: {name: init, key: a}}}, {valueFrom: {secretKeyRef: {name: init, key: b}}}]
      envFrom: [{configMapRef: {name: init}}, {secretRef: {name: init}}]
  ephemeralContainers:
    - env: [{valueFrom: {configMapKeyRef: {name: debug, key: a}}}, {valueFrom: {secretKeyRef: {name: debug, key: b}}}]
      envFrom: [{configMapRef: {name: debug}}, {secretRef: {name: debug}}]
  volumes:
    - configMap: {name: files, items: [{key: a.conf}, {key: b.conf}]}
    - secret: {secretName: files}
    - projected: {sources: [{configMap: {name: projected}}, {secret: {name: projected, optional: true}}]}
    - persistentVolumeClaim: {claimName: data}
    - csi: {driver: vault.csi, nodePublishSecretRef: {name: csi}, volumeAttributes: {secretProviderClass: vault}}
    - ephemeral: {volumeClaimTemplate: {spec: {storageClassName: scratch}}}
# <- StatefulSet default/web (controller)
# <- Node owner-node (owner)
# -> Node n1 (node)
# -> PodSecurityPolicy restricted (podSecurityPolicy)
# -> ServiceAccount default/account (serviceAccount)
# -> PriorityClass high (priorityClass)
# -> RuntimeClass gvisor (runtimeClass)
# -> Secret default/pull (imagePullSecret)
# -> ResourceClaim default/gpu (resourceClaim)
# -> ResourceClaimTemplate default/gpus (resourceClaim)
# -> ConfigMap default/env (env, key a)
# -> Secret default/env (env, key b, optional)
# -> ConfigMap default/all (envFrom)
# -> Secret default/all (envFrom)
# -> ConfigMap default/init (initContainer env, initContainer envFrom, key a)
# -> Secret default/init (initContainer env, initContainer envFrom, key b)
# -> ConfigMap default/debug (ephemeralContainer env, ephemeralContainer envFrom, key a)
# -> Secret default/debug (ephemeralContainer env, ephemeralContainer envFrom, key b)
# -> ConfigMap default/files (volume, key a.conf, key b.conf)
# -> Secret default/files (volume)
# -> ConfigMap default/projected (volume)
# -> Secret default/projected (volume, optional)
# -> PersistentVolumeClaim default/data (volume)
# -> CSIDriver vault.csi (csi driver)
# -> Secret default/csi (csi secret)
# -> SecretProviderClass default/vault (secretProviderClass)
# -> StorageClass scratch (ephemeral storageClass)
# -> Event default/started (workloadRegardingEvent)
# -> PodMetrics default/web-1 (podMetrics)
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  serviceName: web
  replicas: 2
  ordinals: {start: 1}
  template: {metadata: {labels: {app: web}}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]
# -> Service default/web (serviceName)
# -> StorageClass fast (volumeClaimTemplate storageClass)
# -> PersistentVolumeClaim default/data-web-1 (volumeClaimTemplate, generated)
# -> PersistentVolumeClaim default/data-web-2 (volumeClaimTemplate, generated)
# -> PersistentVolumeClaim default/data-web-7 (volumeClaimTemplate)
# -> Event default/started (workloadRegardingEvent)
# -> PodMetrics default/web-1 (podMetrics)
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-web-7}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec: {jobTemplate: {spec: {template: {spec: {serviceAccount: old-field, initContainers: [{command: [argocd, admin, redis-initial-password]}]}}}}}
# -> ServiceAccount default/old-field (serviceAccount)
# -> Secret default/argocd-redis (source, generated)
---
{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {service.beta.openshift.io/serving-cert-secret-name: serving}}, spec: {selector: {app: web}}}
# -> Pod default/web-1 (service)
# -> StatefulSet default/web (service)
# <- Secret default/serving (serving certificate, generated)
---
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}, spec: {template: {spec: {serviceAccountName: knative}}}}
# -> ServiceAccount default/knative (serviceAccount)
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {matchExpressions: [{key: app, operator: Exists}]}}}
# -> Pod default/web-1 (podDisruptionBudget)
# -> StatefulSet default/web (podDisruptionBudget)
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: all}, spec: {podSelector: {}}}
# -> Pod default/web-1 (networkPolicy)
# -> StatefulSet default/web (networkPolicy)
# -> CronJob default/nightly (networkPolicy)
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}
  metrics: [{object: {describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web}}}]
# -> Rollout default/web (scaleTarget)
# -> Ingress default/web (metric)
---
{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, spec: {targetRef: {kind: StatefulSet, name: web}}}
# -> StatefulSet default/web (scaleTarget)
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, scheduling: {nodeSelector: {sandbox: "true"}}}
# -> Node n1 (nodeSelector)
---
{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {sandbox: "true"}}}
---
{apiVersion: v1, kind: Event, metadata: {name: started}, involvedObject: {apiVersion: v1, kind: Pod, namespace: default, name: web-1}}
# -> Pod default/web-1 (regarding)
---
{apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: moved}, regarding: {kind: Node, name: n1}, related: {apiVersion: batch/v1, kind: Job, name: gone}}
# -> Node n1 (regarding)
# -> Job default/gone (related)
---
{apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {name: web-1}}
# -> Pod default/web-1 (podMetricsPod)
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: svclb
  namespace: kube-system
  annotations: {objectset.rio.cattle.io/owner-gvk: "/v1, Kind=Service", objectset.rio.cattle.io/owner-namespace: default, objectset.rio.cattle.io/owner-name: web}
# <- Service default/web (objectset-owner)
