# KEDA, prometheus-operator, Metacontroller, and what some database operators make.
ref-parsers:
  - group: keda.sh
    cel: kind in ['ScaledObject', 'ScaledJob']
    effect: it cannot scale
    pick:
      - {label: scaleTarget, cel: "refsTo('apps/v1/Deployment', entity.each('spec.scaleTargetRef'))"}
      - {label: authentication, cel: "refsTo('keda.sh/v1alpha1/TriggerAuthentication', entity.each('spec.triggers.authenticationRef'))"}

  - group: keda.sh
    kind: ScaledObject
    pick:
      - label: autoscaler
        reverse: true
        attributes: &generated [{origin:generated: controller}]
        cel: >-
          refsTo('autoscaling/v2/HorizontalPodAutoscaler',
            [(entity.each('spec.advanced.horizontalPodAutoscalerConfig.name') + ['keda-hpa-' + name])[0]])

  - group: keda.sh
    kind: TriggerAuthentication
    effect: its triggers cannot log in
    pick:
      - {label: credentials, cel: "refsTo('v1/Secret', entity.each('spec.secretTargetRef'))"}
      - {label: credentials, cel: "refsTo('v1/ConfigMap', entity.each('spec.configMapTargetRef'))"}

  - group: monitoring.coreos.com
    cel: kind in ['ServiceMonitor', 'PodMonitor']
    pick:
      - label: monitors
        ifAbsent: ignore
        cel: >-
          (entity.each('spec.namespaceSelector.any') == [true] ? managedNamespaces()
            : entity.each('spec.namespaceSelector.matchNames') != [] ? entity.each('spec.namespaceSelector.matchNames') : [ns])
          .map(n, kind == 'PodMonitor' ? refsToPods(string(n), entity.spec.selector) : refsToSelected('v1/Service', string(n), entity.spec.selector))
          .flatten()

  - group: monitoring.coreos.com
    cel: kind in ['ServiceMonitor', 'PodMonitor', 'Probe', 'ScrapeConfig']
    label: credentials
    effect: the operator leaves it out of the configuration
    pick:
      - >-
        refsTo('v1/Secret', entity.each('spec.**.bearerTokenSecret|keySecret|clientSecret|secret|credentials|username|password')
          .filter(r, has(r.key)))
      - refsTo('v1/ConfigMap', entity.each('spec.**.configMap').filter(r, has(r.key)))

  - group: monitoring.coreos.com
    cel: kind in ['Prometheus', 'PrometheusAgent', 'Alertmanager', 'ThanosRuler']
    effect: its Pods cannot start
    pick:
      - {label: serviceAccount, cel: "refsTo('v1/ServiceAccount', entity.each('spec.serviceAccountName'))"}
      - {label: volume, cel: "refsTo('v1/Secret', entity.each('spec.secrets'))"}
      - {label: volume, cel: "refsTo('v1/ConfigMap', entity.each('spec.configMaps'))"}
      - label: configuration
        effect: the operator cannot configure it
        cel: refsTo('v1/Secret', entity.each('spec.additionalScrapeConfigs|additionalAlertManagerConfigs|additionalAlertRelabelConfigs'))
      - {label: configuration, ifAbsent: warning, effect: it runs with an empty configuration, cel: "refsTo('v1/Secret', entity.each('spec.configSecret'))"}
      - label: alertmanager
        ifAbsent: warning
        effect: alerts are not delivered there
        cel: >-
          refsTo('v1/Service', entity.each('spec.alerting.alertmanagers').map(a, {'name': a.getOrEmpty('name'), 'namespace': a.getOrEmpty('namespace')}))
      - label: governing service
        reverse: true
        attributes: *generated
        cel: >-
          refsTo('v1/Service', [{'Prometheus': 'prometheus', 'PrometheusAgent': 'prometheus-agent', 'Alertmanager': 'alertmanager', 'ThanosRuler': 'thanos-ruler'}[kind] + '-operated'])
      # Without a namespace selector it looks in its own namespace; an empty one means all.
      - label: selects
        ifAbsent: ignore
        cel: >-
          [['serviceMonitor', 'ServiceMonitor'], ['podMonitor', 'PodMonitor'], ['probe', 'Probe'], ['rule', 'PrometheusRule']].map(k,
            entity.each('spec.' + k[0] + 'Selector').map(selector,
              [entity.each('spec.' + k[0] + 'NamespaceSelector')].map(scope, scope == [] ? [ns] : managedNamespaces().filter(n,
                selects(scope[0], (entities({'gvk': 'v1/Namespace', 'namespace': n}).map(e, e.entity.labels()) + [{}])[0])))[0]
              .map(n, refsToSelected('monitoring.coreos.com/v1/' + k[1], n, selector)))).flatten(3)

  # Metacontroller's hooks, and the parents that each controller acts for.
  - group: metacontroller.k8s.io
    pick:
      - label: hook
        effect: its hooks cannot be called
        cel: refsTo('v1/Service', entity.each('spec.hooks.sync|finalize|customize.webhook.service'))
      - label: hook
        ifAbsent: ignore
        cel: >-
          refsTo('v1/Service', entity.each('spec.hooks.sync|finalize|customize.webhook.url')
            .map(u, regex.extract(string(u), '^https?://([a-z0-9-]+\\.[a-z0-9-]+)(?:\\.svc[^/]*)?(?::[0-9]+)?(?:/|$)').orValue('').split('.'))
            .filter(p, p.size() == 2 && p[1] in managedNamespaces()).map(p, {'name': p[0], 'namespace': p[1]}))
      - label: parent
        reverse: true
        ifAbsent: ignore
        cel: >-
          entity.each('spec.parentResource|resources').map(r, entities({'apiVersion': r.apiVersion})
            .filter(e, e.resource == r.resource
              && r.each('labelSelector').all(s, selects(s, e.entity.labels()))
              && r.each('annotationSelector').all(s, selects(
                {'matchLabels': s.?matchAnnotations.orValue({}), 'matchExpressions': s.each('matchExpressions')}, e.entity.annotations())))
            .map(e, refBuilder().outgoing(e.id))).flatten()

  - group: postgresql.cnpg.io
    kind: Cluster
    cel: "!live"
    label: operator output
    reverse: true
    attributes: *generated
    pick:
      - refsTo('v1/Secret', ['app', 'superuser', 'ca', 'server', 'replication'].map(s, name + '-' + s))
      - refsTo('v1/Service', ['rw', 'ro', 'r'].map(s, name + '-' + s))

  - group: kafka.strimzi.io
    cel: kind in ['Kafka', 'KafkaUser']
    label: operator output
    reverse: true
    attributes: *generated
    pick:
      - "refsTo('v1/Secret', kind == 'Kafka' ? [name + '-cluster-ca-cert', name + '-clients-ca-cert'] : [name])"
