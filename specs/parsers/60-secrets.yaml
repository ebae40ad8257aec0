# Operators that make Secrets: cert-manager, trust-manager, External Secrets, Sealed Secrets and the like.
# What they make is marked origin:generated, so that it is not reported as missing.
ref-parsers:
  - group: cert-manager.io
    kind: Certificate
    pick:
      - label: issuer
        effect: no certificate can be issued
        cel: refsTo('cert-manager.io/v1/Issuer', entity.each('spec.issuerRef').filter(r, !r.getOrEmpty('kind').contains('Cluster')))
      # A cluster-wide issuer usually belongs to the platform, and not to the manifests of an application.
      - label: issuer
        effect: no certificate can be issued
        ifUndeclared: info
        cel: refsTo('cert-manager.io/v1/Issuer', entity.each('spec.issuerRef').filter(r, r.getOrEmpty('kind').contains('Cluster')))
      - {label: keystore password, cel: "refsTo('v1/Secret', entity.each('spec.keystores.jks|pkcs12.passwordSecretRef'))"}
      - label: certificate
        reverse: true
        attributes: &generated [{origin:generated: controller}]
        cel: refsTo('v1/Secret', entity.each('spec.secretName'))

  # The Secrets of a ClusterIssuer are in a namespace that only a flag of cert-manager names, so they have no rule.
  - group: cert-manager.io
    kind: Issuer
    effect: it cannot issue certificates
    pick:
      - {label: ca, cel: "refsTo('v1/Secret', entity.each('spec.ca.secretName'))"}
      - label: credentials
        cel: >-
          refsTo('v1/Secret', (entity.each('spec.acme.solvers.dns01.**') + entity.each('spec.acme.externalAccountBinding.keySecretRef')
            + entity.each('spec.vault|venafi.**')).filter(r, has(r.name) && has(r.key)))
      - {label: account key, reverse: true, attributes: *generated, cel: "refsTo('v1/Secret', entity.each('spec.acme.privateKeySecretRef.name'))"}

  # cert-manager makes a Certificate for each TLS entry of an Ingress or Gateway that names an issuer.
  - cel: >-
      kind in ['Ingress', 'Gateway'] && ['cert-manager.io/issuer', 'cert-manager.io/cluster-issuer', 'kubernetes.io/tls-acme']
        .exists(a, !(entity.annotations().getOrEmpty(a) in ['', 'false']))
    pick:
      - label: tls
        attributes: *generated
        cel: refsTo('v1/Secret', entity.each('spec.tls.secretName') + entity.each('spec.listeners.tls.certificateRefs'))
      - label: issuer
        ifAbsent: warning
        effect: no certificate can be issued
        cel: >-
          'cert-manager.io/issuer-kind' in entity.annotations() ? []
            : refsTo('cert-manager.io/v1/Issuer', [entity.annotations().getOrEmpty('cert-manager.io/issuer')])
      - label: issuer
        ifAbsent: warning
        ifUndeclared: info
        effect: no certificate can be issued
        cel: refsTo('cert-manager.io/v1/ClusterIssuer', [entity.annotations().getOrEmpty('cert-manager.io/cluster-issuer')])

  - cel: kind.endsWith('WebhookConfiguration') || kind in ['APIService', 'CustomResourceDefinition']
    label: inject-ca
    ifAbsent: warning
    effect: it gets no CA bundle
    pick:
      - >-
        refsTo('cert-manager.io/v1/Certificate', [entity.annotations().getOrEmpty('cert-manager.io/inject-ca-from').split('/')]
          .filter(p, p.size() == 2).map(p, {'namespace': p[0], 'name': p[1]}))

  - group: trust.cert-manager.io
    kind: Bundle
    label: trust bundle
    reverse: true
    attributes: *generated
    pick:
      - "has(entity.spec.target.configMap) ? refsTo('v1/ConfigMap', managedNamespaces().map(n, {'namespace': n, 'name': name})) : []"
      - "has(entity.spec.target.secret) ? refsTo('v1/Secret', managedNamespaces().map(n, {'namespace': n, 'name': name})) : []"

  - group: external-secrets.io
    cel: kind in ['ExternalSecret', 'PushSecret']
    effect: the secret cannot be synced
    pick:
      - label: store
        cel: >-
          refsTo('external-secrets.io/' + version + '/SecretStore',
            entity.each('spec.**.secretStoreRef|secretStoreRefs|storeRef').filter(s, s.getOrEmpty('kind') != 'ClusterSecretStore'))
      - label: store
        ifUndeclared: info
        cel: >-
          refsTo('external-secrets.io/' + version + '/SecretStore',
            entity.each('spec.**.secretStoreRef|secretStoreRefs|storeRef').filter(s, s.getOrEmpty('kind') == 'ClusterSecretStore'))
      - {label: generator, cel: "refsTo('generators.external-secrets.io/v1alpha1/Password', entity.each('spec.**.generatorRef'))"}
      - {label: template, cel: "refsTo('v1/ConfigMap', entity.each('spec.target.template.templateFrom.configMap'))"}
      - {label: template, cel: "refsTo('v1/Secret', entity.each('spec.target.template.templateFrom.secret'))"}
      - {label: source, cel: "refsTo('v1/Secret', entity.each('spec.selector.secret'))"}

  - group: external-secrets.io
    kind: ExternalSecret
    cel: entity.each('spec.target.creationPolicy') != ['None']
    pick:
      - {label: externalSecret, reverse: true, attributes: *generated, cel: "refsTo('v1/Secret', [(entity.each('spec.target.name') + [name])[0]])"}

  - group: external-secrets.io
    kind: ClusterExternalSecret
    pick:
      # Manifests may not hold the Namespaces that it selects, so every namespace counts.
      - label: externalSecret
        reverse: true
        attributes: *generated
        cel: >-
          refsTo('v1/Secret', (live ? entity.each('status.provisionedNamespaces') : managedNamespaces()).map(n, {'namespace': n, 'name':
            (entity.each('spec.externalSecretSpec.target.name') + entity.each('spec.externalSecretName') + [name])[0]}))

  - group: external-secrets.io
    cel: kind in ['SecretStore', 'ClusterSecretStore']
    effect: the store cannot log in
    ifUndeclared: info
    pick:
      - label: credentials
        cel: >-
          refsTo('v1/Secret', entity.each('spec.provider.**').filter(r,
            has(r.name) && has(r.key) && r.getOrEmpty('type') != 'ConfigMap' && (namespaced || has(r.`namespace`))))
      - label: ca
        cel: refsTo('v1/ConfigMap', entity.each('spec.provider.**.caProvider').filter(r, r.getOrEmpty('type') == 'ConfigMap'))
      - {label: serviceAccount, cel: "refsTo('v1/ServiceAccount', entity.each('spec.provider.**.serviceAccountRef').filter(r, namespaced || has(r.`namespace`)))"}

  - group: bitnami.com
    kind: SealedSecret
    pick:
      - {label: sealedSecret, reverse: true, attributes: *generated, cel: "refsTo('v1/Secret', [name])"}

  - group: isindir.github.com
    kind: SopsSecret
    pick:
      - {label: sops, reverse: true, attributes: *generated, cel: "refsTo('v1/Secret', entity.each('spec.secretTemplates.name'))"}

  - group: secrets-store.csi.x-k8s.io
    kind: SecretProviderClass
    pick:
      - {label: synced secret, reverse: true, attributes: *generated, cel: "refsTo('v1/Secret', entity.each('spec.secretObjects.secretName'))"}

  - group: secrets.hashicorp.com
    cel: entity.each('spec.destination.create') == [true]
    pick:
      - {label: synced secret, reverse: true, attributes: *generated, cel: "refsTo('v1/Secret', entity.each('spec.destination.name'))"}

  - group: onepassword.com
    kind: OnePasswordItem
    pick:
      - {label: synced secret, reverse: true, attributes: *generated, cel: "refsTo('v1/Secret', [name])"}

  # The certificate generator of ingress-nginx, kube-prometheus-stack and many other charts.
  - group: batch
    kind: Job
    cel: podSpec.each('containers.args').exists(a, string(a).startsWith('--secret-name='))
    label: source
    reverse: true
    attributes: [{origin:generated: job}]
    pick:
      - >-
        refsTo('v1/Secret', podSpec.each('containers').filter(c, 'create' in c.each('args')).each('args')
          .filter(a, string(a).startsWith('--secret-name=')).map(a, a.substring('--secret-name='.size())))
