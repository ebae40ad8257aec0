# Services, Ingresses, network policies and the Gateway API.
ref-parsers:
  - gvk: v1/Service
    pick:
      - {label: service, ifAbsent: ignore, cel: "[refBuilder().outgoing(ref('service', ns + '/' + name))]"}
      - label: serving certificate
        reverse: true
        attributes: [{origin:generated: controller}]
        cel: >-
          refsTo('v1/Secret', ['beta', 'alpha'].map(v,
            entity.annotations().getOrEmpty('service.' + v + '.openshift.io/serving-cert-secret-name')))

  # Endpoints that are a leader election lock have no Service.
  - gvk: v1/Endpoints
    cel: entity.annotations().getOrEmpty('control-plane.alpha.kubernetes.io/leader') == ''
    ifAbsent: ignore
    pick:
      - {label: service, cel: "refsTo('v1/Service', [name])"}
      - {label: endpoint, cel: "refsTo('v1/Pod', entity.each('subsets.addresses|notReadyAddresses.targetRef'))"}

  - group: discovery.k8s.io
    kind: EndpointSlice
    ifAbsent: ignore
    pick:
      - {label: service, cel: "refsTo('v1/Service', [entity.labels().getOrEmpty('kubernetes.io/service-name')])"}
      - {label: endpoint, cel: "refsTo('v1/Pod', entity.each('endpoints.targetRef'))"}

  - kind: Ingress
    cel: group in ['networking.k8s.io', 'extensions']
    pick:
      # The AWS load balancer controller takes the port use-annotation for an action, which needs no Service.
      - label: ingress
        effect: requests for it fail
        cel: >-
          refsTo('v1/Service', (entity.each('spec.defaultBackend.service') + entity.each('spec.rules.http.paths.backend.service'))
            .filter(s, !s.each('port.name').exists(p, p == 'use-annotation')))
      - label: ingress
        effect: requests for it fail
        cel: >-
          refsTo('v1/Service', (entity.each('spec.backend') + entity.each('spec.rules.http.paths.backend'))
            .filter(b, has(b.serviceName) && b.?servicePort.orValue('') != 'use-annotation')
            .map(b, {'name': b.serviceName, 'port': b.?servicePort.orValue('')}))
      - label: resource backend
        cel: refsTo('v1/Service', entity.each('spec.defaultBackend|backend.resource') + entity.each('spec.rules.http.paths.backend.resource'))
      - label: tls
        ifAbsent: warning
        effect: the host is served without its certificate
        cel: refsTo('v1/Secret', entity.each('spec.tls.secretName'))
      # Many controllers answer to a class name without an IngressClass.
      - {label: ingressClass, ifAbsent: warning, ifUndeclared: info, cel: "refsTo('networking.k8s.io/v1/IngressClass', entity.each('spec.ingressClassName'))"}

  - group: networking.k8s.io
    kind: IngressClass
    pick:
      - {label: parameters, ifAbsent: warning, cel: "refsTo('v1/ConfigMap', entity.each('spec.parameters'))"}

  - group: networking.k8s.io
    kind: NetworkPolicy
    pick:
      - {label: networkPolicy, ifAbsent: ignore, cel: "refsToPods(ns, (entity.each('spec.podSelector') + [{}])[0])"}

  - group: gateway.networking.k8s.io
    kind: GatewayClass
    pick:
      - {label: parameters, cel: "refsTo('v1/ConfigMap', entity.each('spec.parametersRef'))"}

  - group: gateway.networking.k8s.io
    cel: kind in ['Gateway', 'ListenerSet']
    pick:
      - label: gatewayClass
        ifUndeclared: info
        effect: no controller serves it
        cel: refsTo('gateway.networking.k8s.io/v1/GatewayClass', entity.each('spec.gatewayClassName'))
      - {label: parent, cel: "refsTo('gateway.networking.k8s.io/v1/Gateway', entity.each('spec.parentRef'))"}
      - {label: tls, effect: the listener is not served, cel: "refsTo('v1/Secret', entity.each('spec.listeners.tls.certificateRefs'))"}
      - {label: parameters, cel: "refsTo('v1/ConfigMap', entity.each('spec.infrastructure.parametersRef'))"}

  - group: gateway.networking.k8s.io
    cel: kind.endsWith('Route')
    pick:
      # A Gateway usually belongs to the platform, and not to the manifests of an application.
      - label: parent
        ifUndeclared: info
        effect: it gets no traffic from there
        cel: refsTo('gateway.networking.k8s.io/v1/Gateway', entity.each('spec.parentRefs'))
      - {label: backend, effect: requests for it fail, cel: "refsTo('v1/Service', entity.each('spec.rules.backendRefs'))"}
      - {label: mirror, ifAbsent: warning, cel: "refsTo('v1/Service', entity.each('spec.rules.**.requestMirror.backendRef'))"}
      - {label: filter, cel: "refsTo('v1/ConfigMap', entity.each('spec.rules.**.extensionRef'))"}

  - group: gateway.networking.k8s.io
    kind: BackendTLSPolicy
    pick:
      - {label: target, ifAbsent: warning, cel: "refsTo('v1/Service', entity.each('spec.targetRefs'))"}
      - {label: ca, cel: "refsTo('v1/ConfigMap', entity.each('spec.validation.caCertificateRefs'))"}

  - group: gateway.networking.k8s.io
    kind: ReferenceGrant
    pick:
      - {label: grant, ifAbsent: ignore, cel: "refsTo('v1/Service', entity.each('spec.to'))"}

  - group: route.openshift.io
    kind: Route
    pick:
      - {label: backend, effect: requests for it fail, cel: "refsTo('v1/Service', entity.each('spec.to|alternateBackends'))"}
