# How Kagenti's webhook works out the sidecar settings of an agent or tool. See docs/configuration-layers.md.
name: kagenti
appliesTo:
  - labels: {kagenti.io/type: agent}
  - labels: {kagenti.io/type: tool}
  - namespaceLabels: {kagenti-enabled: "true"}
hashAnnotation: kagenti.io/config-hash
layers:
  # The images' defaults differ from one build to the next, so they are left out.
  - name: compiled defaults
    values:
      proxy: {port: 15123, inboundProxyPort: 15124, adminPort: 9901, uid: 1337}
      resources:
        envoyProxy: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: 200m, memory: 256Mi}}
        proxyInit: {requests: {cpu: 10m, memory: 10Mi}, limits: {cpu: 10m, memory: 10Mi}}
        spiffeHelper: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: 100m, memory: 128Mi}}
        clientRegistration: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: 100m, memory: 128Mi}}
      tokenExchange: {defaultScopes: [openid]}
      spiffe: {trustDomain: cluster.local, socketPath: "unix:///spiffe-workload-api/spire-agent.sock"}
      observability: {logLevel: info, enableMetrics: true, enableTracing: false}
      sidecars: {envoyProxy: {enabled: true}, spiffeHelper: {enabled: true}, clientRegistration: {enabled: true}}
      authBridge: {mode: proxy-sidecar, mtlsMode: permissive, tlsBridgeMode: disabled, egressEnforcement: enforce-redirect}

  - name: cluster defaults
    find:
      - {namespace: kagenti-webhook-system, name: kagenti-webhook-defaults}
      - {namespace: kagenti-system, name: kagenti-platform-config}
      - {namespace: "*", name: rossoctl-platform-config}
      - {namespace: "*", labels: {app.kubernetes.io/component: platform-defaults}}
    at: data["config.yaml"]
    emptyOverrides: true
    only:
      - images
      - proxy.port
      - proxy.inboundProxyPort
      - proxy.adminPort
      - proxy.uid
      - resources
      - tokenExchange.tokenUrl
      - tokenExchange.defaultAudience
      - tokenExchange.defaultScopes
      - spiffe.trustDomain
      - spiffe.socketPath
      - observability.logLevel
      - observability.enableMetrics
      - observability.enableTracing
      - observability.tracingBackend
      - sidecars
    require:
      - {settings: [proxy.port, proxy.inboundProxyPort, proxy.adminPort], min: 1024, max: 65535}
      - {settings: [images.envoyProxy, images.proxyInit, images.spiffeHelper, images.clientRegistration], notEmpty: true}

  - name: namespace environment
    find: [{name: environments}]
    optional: true
    at: data
    fields:
      keycloak.url: KEYCLOAK_URL
      keycloak.realm: KEYCLOAK_REALM
      keycloak.platformClientIds: PLATFORM_CLIENT_IDS
      spiffe.spireEnabled: SPIRE_ENABLED

  - name: namespace AuthBridge settings
    find: [{name: authbridge-config}]
    optional: true
    at: data
    fields:
      tokenExchange.tokenUrl: TOKEN_URL
      authBridge.issuer: ISSUER
      authBridge.expectedAudience: EXPECTED_AUDIENCE
      authBridge.targetAudience: TARGET_AUDIENCE
      authBridge.targetScopes: TARGET_SCOPES
      authBridge.defaultOutboundPolicy: DEFAULT_OUTBOUND_POLICY

  - name: namespace AuthBridge modes
    find: [{name: authbridge-runtime-config}]
    optional: true
    at: data["config.yaml"]
    fields:
      authBridge.mode: mode
      authBridge.mtlsMode: mtls.mode
      authBridge.tlsBridgeMode: tls_bridge.mode
      authBridge.egressEnforcement: egressEnforcement

  - name: AgentRuntime
    find: [{group: agent.kagenti.dev, kind: AgentRuntime, targetRef: spec.targetRef}]
    at: spec
    fields:
      spiffe.trustDomain: identity.spiffe.trustDomain
      keycloak.realm: identity.clientRegistration.realm
      identity.allowedAudiences: identity.allowedAudiences
      trace.endpoint: trace.endpoint
      trace.protocol: trace.protocol
      trace.sampling.rate: trace.sampling.rate
      authBridge.mode: authBridgeMode
      authBridge.mtlsMode: mtlsMode
      authBridge.tlsBridgeMode: tlsBridgeMode
      authBridge.egressEnforcement: egressEnforcement

  # What follows can only turn a sidecar off.
  - name: Pod labels
    podTemplate: true
    at: metadata.labels
    onlyFalse: true
    fields:
      sidecars.envoyProxy.enabled: '["kagenti.io/envoy-proxy-inject"]'
      sidecars.spiffeHelper.enabled: '["kagenti.io/spiffe-helper-inject"]'
      sidecars.clientRegistration.enabled: '["kagenti.io/client-registration-inject"]'

  - name: feature gates
    find: &gates
      - {namespace: kagenti-webhook-system, name: kagenti-webhook-feature-gates}
      - {namespace: kagenti-system, name: kagenti-feature-gates}
    optional: true
    at: data["feature-gates.yaml"]
    onlyFalse: true
    fields:
      sidecars.envoyProxy.enabled: envoyProxy
      sidecars.spiffeHelper.enabled: spiffeHelper
      sidecars.clientRegistration.enabled: clientRegistration

  - name: global feature gate
    find: *gates
    optional: true
    at: data["feature-gates.yaml"]
    onlyFalse: true
    fields:
      sidecars.envoyProxy.enabled: globalEnabled
      sidecars.spiffeHelper.enabled: globalEnabled
      sidecars.clientRegistration.enabled: globalEnabled
