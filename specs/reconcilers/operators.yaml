# Operators, rollout tools and sidecar injectors. The format is in docs/reconciler-files.md.
reconcilers:
  - name: prometheus-operator
    match:
      - {owner: "*.monitoring.coreos.com"}
    managers: [PrometheusOperator]
    source: {owner: true}
    changed: reverted
    added: unknown
    deleted: reverted
    confidence: medium
    changeInstead: Change ${source}; its spec.containers and spec.podMetadata reach the generated Pods.
    pause: {field: spec.paused}
    cases:
      - fields: [metadata]
        added: kept
      - if: [{kind: StatefulSet.apps}]
        added: reverted
        confidence: high
        because: the operator's input hash covers the live spec of the StatefulSet

  - name: cloudnative-pg
    match:
      - {owner: Cluster.postgresql.cnpg.io}
    managers: [manager]
    source: {owner: true}
    deleted: reverted
    when: the operator watches the object, but which fields it resets is not known
    confidence: low
    pause: {field: 'metadata.annotations["cnpg.io/reconciliationLoop"]', value: disabled}

  - name: strimzi
    match:
      - labels: {app.kubernetes.io/managed-by: strimzi-cluster-operator, strimzi.io/cluster: "*"}
    managers: [strimzi-kafka-operator, fabric8-kubernetes-client, okhttp]
    source:
      kind: ${metadata.labels["strimzi.io/kind"]}.kafka.strimzi.io
      name: ${metadata.labels["strimzi.io/cluster"]}
    changed: reverted
    added: reverted
    deleted: reverted
    when: at the next full reconciliation, within 2 minutes by default
    pause: {field: 'metadata.annotations["strimzi.io/pause-reconciliation"]'}
    changeInstead: Change ${source}; its template sections reach most generated fields.
    cases:
      - if: [{kind: Pod}]
        changed: next-deploy
        added: next-deploy
        when: until the Pod is replaced
        confidence: low
      - if: [{manager: strimzi-kafka-operator}]
        added: kept
      - addedConfidence: low

  - name: crossplane
    match:
      - {manager: apiextensions.crossplane.io/composed/*}
      - {owner: "*", annotations: {crossplane.io/composition-resource-name: "*"}}
    managers: [apiextensions.crossplane.io/*, crossplane]
    source: {owner: true}
    changed: reverted
    added: kept
    deleted: reverted
    when: within seconds, or within a minute without realtime compositions
    changeInstead: Change ${source}, its claim, or its Composition.
    pause: {field: 'metadata.annotations["crossplane.io/paused"]'}

  - name: crossplane
    match:
      - {manager: apiextensions.crossplane.io/claim}
    managers: [apiextensions.crossplane.io/*, crossplane]
    source:
      kind: ${spec.claimRef.apiVersion}, Kind=${spec.claimRef.kind}
      name: ${spec.claimRef.name}
      namespace: ${spec.claimRef.namespace}
    changed: reverted
    added: kept
    deleted: reverted
    pause: {field: 'metadata.annotations["crossplane.io/paused"]'}

  - name: olm
    match:
      - labels: {olm.owner: "*", olm.owner.kind: ClusterServiceVersion}
    managers: [olm, catalog]
    source:
      kind: ClusterServiceVersion.operators.coreos.com
      name: ${metadata.labels["olm.owner"]}
      namespace: ${metadata.labels["olm.owner.namespace"]}
    changeInstead: Change spec.config of its Subscription; an edit of ${source} is likely lost at the next upgrade.
    cases:
      - if: [{kind: Deployment.apps}]
        fields: ['metadata.labels["olm.deployment-spec-hash"]', 'spec.template.metadata.annotations["olm.operatorGroup"]',
                 'spec.template.metadata.annotations["olm.operatorNamespace"]', 'spec.template.metadata.annotations["olm.targetNamespaces"]']
        changed: reverted
        added: reverted
        when: within seconds, by a reinstall
      - if: [{kind: Deployment.apps}]
        changed: next-deploy
        added: next-deploy
        deleted: reverted
        when: until the ClusterServiceVersion or the Subscription's config changes
        because: OLM compares a hash in a label, and not the live spec
        confidence: medium

  - name: keda
    type: autoscaler
    match:
      - {kind: HorizontalPodAutoscaler.autoscaling, owner: ScaledObject.keda.sh}
    managers: [keda]
    source: {owner: true}
    changed: reverted
    added: reverted
    deleted: reverted
    changeInstead: Change minReplicaCount, maxReplicaCount, triggers or advanced of ${source}.
    pause: {field: 'metadata.annotations["autoscaling.keda.sh/paused"]'}
    cases:
      - fields: [metadata]
        added: kept
        confidence: medium

  - name: argo-rollouts
    match:
      - {kind: ReplicaSet.apps, owner: Rollout.argoproj.io}
    managers: [rollouts-controller]
    source: {owner: true}
    changed: reverted
    deleted: reverted
    confidence: low
    cases:
      - fields: [spec.replicas]
        added: reverted
        because: a Rollout sets the scale of its ReplicaSets, even while it is paused
        changeInstead: Change spec.replicas or the steps of ${source}.
      - fields: [metadata, spec]
        changed: kept
        added: kept
        when: in this ReplicaSet, which the next rollout replaces
        changeInstead: Change ${source}, or the Deployment that its spec.workloadRef names.

  - name: argo-rollouts
    match:
      - {kind: Service, annotations: {argo-rollouts.argoproj.io/managed-by-rollouts: "*"}}
    fields: [spec.selector.rollouts-pod-template-hash]
    managers: [rollouts-controller]
    source: {kind: Rollout.argoproj.io, name: '${metadata.annotations["argo-rollouts.argoproj.io/managed-by-rollouts"]}'}
    changed: reverted
    confidence: low
    changeInstead: Promote or abort ${source}.

  - name: argo-rollouts
    match:
      - {kind: VirtualService.networking.istio.io, manager: rollouts-controller}
    fields: [spec.http.route.weight]
    managers: [rollouts-controller]
    changed: reverted
    confidence: low
    changeInstead: Change the steps of the Rollout that steers this VirtualService.

  - name: reloader
    type: controller
    match:
      - {manager: Reloader}
    ownFields: true
    managers: [Reloader]
    changed: next-deploy
    when: until a ConfigMap or Secret that the workload uses changes
    because: Reloader reverts nothing; it writes the field to restart the workload
    changeInstead: Nothing to change; remove the workload's reloader.stakater.com annotations to stop the restarts.

  - name: istio
    type: controller
    match:
      - {kind: Pod, annotations: {sidecar.istio.io/status: "*"}}
    fields: ["spec.containers[name=istio-proxy]", "spec.initContainers[name=istio-proxy]",
             "spec.initContainers[name=istio-init]", "spec.initContainers[name=istio-validation]"]
    changed: next-deploy
    when: until the Pod is replaced, when the sidecar is injected again
    changeInstead: 'Set sidecar.istio.io annotations on the pod template, or its label sidecar.istio.io/inject: "false" to go without.'

  - name: linkerd
    type: controller
    match:
      - {kind: Pod, annotations: {linkerd.io/proxy-version: "*"}}
    fields: ["spec.containers[name=linkerd-proxy]", "spec.initContainers[name=linkerd-proxy]", "spec.initContainers[name=linkerd-init]"]
    changed: next-deploy
    when: until the Pod is replaced, when the sidecar is injected again
    changeInstead: 'Set config.linkerd.io annotations on the pod template or the namespace, or linkerd.io/inject: disabled to go without.'
