# Pods and workloads. podSpec is the spec of a Pod, or of the pod template of any kind that has one.
ref-parsers:
  - cel: hasPodSpec
    effect: new Pods cannot start
    pick:
      - {label: env, cel: "refsTo('v1/ConfigMap', podSpec.each('containers.env.valueFrom.configMapKeyRef'))"}
      - {label: env, cel: "refsTo('v1/Secret', podSpec.each('containers.env.valueFrom.secretKeyRef'))"}
      - {label: envFrom, cel: "refsTo('v1/ConfigMap', podSpec.each('containers.envFrom.configMapRef'))"}
      - {label: envFrom, cel: "refsTo('v1/Secret', podSpec.each('containers.envFrom.secretRef'))"}
      - {label: volume, cel: "refsTo('v1/ConfigMap', podSpec.each('volumes.configMap') + podSpec.each('volumes.projected.sources.configMap'))"}
      - {label: volume, cel: "refsTo('v1/Secret', podSpec.each('volumes.secret') + podSpec.each('volumes.projected.sources.secret'))"}
      - {label: volume, cel: "refsTo('v1/PersistentVolumeClaim', podSpec.each('volumes.persistentVolumeClaim.claimName'))"}
      - {label: csi secret, cel: "refsTo('v1/Secret', podSpec.each('volumes.csi.nodePublishSecretRef'))"}
      - label: secretProviderClass
        cel: refsTo('secrets-store.csi.x-k8s.io/v1/SecretProviderClass', podSpec.each('volumes.csi.volumeAttributes.secretProviderClass'))
      - label: ephemeral storageClass
        cel: refsTo('storage.k8s.io/v1/StorageClass', podSpec.each('volumes.ephemeral.volumeClaimTemplate.spec.storageClassName'))
      - label: serviceAccount
        effect: Pods cannot be created
        cel: >-
          refsTo('v1/ServiceAccount', podSpec.each(podSpec.getOrEmpty('serviceAccountName') != '' ? 'serviceAccountName' : 'serviceAccount'))
      - label: priorityClass
        effect: Pods cannot be created
        cel: refsTo('scheduling.k8s.io/v1/PriorityClass', podSpec.each('priorityClassName'))
      - label: runtimeClass
        effect: Pods cannot be created
        ifUndeclared: info
        cel: refsTo('node.k8s.io/v1/RuntimeClass', podSpec.each('runtimeClassName'))
      - label: imagePullSecret
        ifAbsent: warning
        effect: images that need its credentials cannot be pulled
        cel: refsTo('v1/Secret', podSpec.each('imagePullSecrets'))
      - {label: resourceClaim, cel: "refsTo('resource.k8s.io/v1/ResourceClaim', podSpec.each('resourceClaims.resourceClaimName'))"}
      - {label: resourceClaim, cel: "refsTo('resource.k8s.io/v1/ResourceClaimTemplate', podSpec.each('resourceClaims.resourceClaimTemplateName'))"}
      - {label: csi driver, ifAbsent: ignore, cel: "refsTo('storage.k8s.io/v1/CSIDriver', podSpec.each('volumes.csi.driver'))"}
      - {label: node, ifAbsent: ignore, cel: "refsTo('v1/Node', podSpec.each('nodeName'))"}
      - ifAbsent: ignore
        cel: matchingServices(ns, podLabels).map(s, refBuilder().incoming(ref('service', s)))

  - cel: hasPodSpec && podSpec.each('initContainers') != []
    effect: new Pods cannot start
    pick:
      - {label: initContainer env, cel: "refsTo('v1/ConfigMap', podSpec.each('initContainers.env.valueFrom.configMapKeyRef'))"}
      - {label: initContainer env, cel: "refsTo('v1/Secret', podSpec.each('initContainers.env.valueFrom.secretKeyRef'))"}
      - {label: initContainer envFrom, cel: "refsTo('v1/ConfigMap', podSpec.each('initContainers.envFrom.configMapRef'))"}
      - {label: initContainer envFrom, cel: "refsTo('v1/Secret', podSpec.each('initContainers.envFrom.secretRef'))"}

  - gvk: v1/Pod
    cel: podSpec.each('ephemeralContainers') != []
    ifAbsent: warning
    effect: the ephemeral container cannot start
    pick:
      - {label: ephemeralContainer env, cel: "refsTo('v1/ConfigMap', podSpec.each('ephemeralContainers.env.valueFrom.configMapKeyRef'))"}
      - {label: ephemeralContainer env, cel: "refsTo('v1/Secret', podSpec.each('ephemeralContainers.env.valueFrom.secretKeyRef'))"}
      - {label: ephemeralContainer envFrom, cel: "refsTo('v1/ConfigMap', podSpec.each('ephemeralContainers.envFrom.configMapRef'))"}
      - {label: ephemeralContainer envFrom, cel: "refsTo('v1/Secret', podSpec.each('ephemeralContainers.envFrom.secretRef'))"}

  - gvk: v1/Pod
    ifAbsent: ignore
    pick:
      - label: podSecurityPolicy
        cel: refsTo('policy/v1beta1/PodSecurityPolicy', [entity.annotations().getOrEmpty('kubernetes.io/psp')])

  - group: apps
    kind: StatefulSet
    pick:
      - label: serviceName
        ifAbsent: warning
        ifUndeclared: info
        effect: its Pods have no DNS names of their own
        cel: refsTo('v1/Service', entity.each('spec.serviceName'))
      # A class may be only a name that volumes made by hand share. A claim that waits for it has its own finding.
      - label: volumeClaimTemplate storageClass
        ifAbsent: warning
        effect: new claims cannot be provisioned
        cel: refsTo('storage.k8s.io/v1/StorageClass', entity.each('spec.volumeClaimTemplates.spec.storageClassName'))
      # The claims of its replicas (of the first 1,000), then those that scaling down left behind.
      - label: volumeClaimTemplate
        attributes: [{origin:generated: controller}]
        cel: >-
          refsTo('v1/PersistentVolumeClaim', entity.each('spec.volumeClaimTemplates.metadata.name').map(t,
            ordinalRange(
              (entity.each('spec.ordinals.start').filter(n, type(n) == int) + [0])[0],
              math.least((entity.each('spec.replicas').filter(n, type(n) == int) + [1])[0], 1000)
            ).map(i, string(t) + '-' + name + '-' + string(i))).flatten())
      - label: volumeClaimTemplate
        ifAbsent: ignore
        cel: >-
          entity.each('spec.volumeClaimTemplates.metadata.name').map(t, refBuilder().outgoing(ref('volumeClaimTemplate', ns + '/' + string(t) + '-' + name)))

  - gvk: v1/PersistentVolumeClaim
    cel: name.matches('-[0-9]+$')
    ifAbsent: ignore
    pick:
      - "[refBuilder().incoming(ref('volumeClaimTemplate', ns + '/' + name.substring(0, name.lastIndexOf('-'))))]"

  # Argo CD makes the password of its Redis itself, in a Job or an init container.
  - cel: hasPodSpec && podSpec.each('containers|initContainers.command').exists(word, word == 'redis-initial-password')
    label: source
    attributes: [{origin:generated: job}]
    pick:
      - refsTo('v1/Secret', ['argocd-redis'])

  - group: autoscaling
    kind: HorizontalPodAutoscaler
    pick:
      - {label: scaleTarget, effect: it scales nothing, cel: "refsTo('apps/v1/Deployment', entity.each('spec.scaleTargetRef'))"}
      - {label: metric, ifAbsent: ignore, cel: "refsTo('v1/Service', entity.each('spec.metrics.object.describedObject'))"}

  - group: autoscaling.k8s.io
    kind: VerticalPodAutoscaler
    pick:
      - {label: scaleTarget, ifAbsent: warning, effect: it sizes nothing, cel: "refsTo('apps/v1/Deployment', entity.each('spec.targetRef'))"}

  - group: policy
    kind: PodDisruptionBudget
    pick:
      - {label: podDisruptionBudget, ifAbsent: ignore, cel: "refsToPods(ns, entity.spec.selector)"}

  - group: node.k8s.io
    kind: RuntimeClass
    pick:
      - {label: nodeSelector, ifAbsent: ignore, cel: "refsToSelected('v1/Node', '', {'matchLabels': entity.scheduling.nodeSelector})"}
