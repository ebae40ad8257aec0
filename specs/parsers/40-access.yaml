# Service accounts, RBAC, admission and API extension.
ref-parsers:
  - gvk: v1/ServiceAccount
    pick:
      - label: imagePullSecret
        ifAbsent: warning
        effect: images that need its credentials cannot be pulled
        cel: refsTo('v1/Secret', entity.each('imagePullSecrets'))
      - {label: secret, ifAbsent: ignore, cel: "refsTo('v1/Secret', entity.each('secrets'))"}

  - gvk: v1/Secret
    cel: entity.getOrEmpty('type') == 'kubernetes.io/service-account-token'
    pick:
      - label: token of
        ifAbsent: warning
        effect: Kubernetes deletes the Secret
        cel: refsTo('v1/ServiceAccount', [entity.annotations().getOrEmpty('kubernetes.io/service-account.name')])

  - group: rbac.authorization.k8s.io
    cel: kind in ['RoleBinding', 'ClusterRoleBinding']
    pick:
      - label: roleRef
        effect: it grants nothing
        cel: refsTo('rbac.authorization.k8s.io/v1/ClusterRole', entity.each('roleRef'))
      - label: subject
        reverse: true
        ifAbsent: warning
        effect: whoever creates an account of that name gets the role
        cel: >-
          refsTo('v1/ServiceAccount', entity.each('subjects').filter(s, s.getOrEmpty('kind') == 'ServiceAccount')
            .map(s, {'name': s.getOrEmpty('name'), 'namespace': s.getOrEmpty('namespace')}))
      - label: subject
        reverse: true
        ifAbsent: ignore
        cel: >-
          refsTo('v1/ServiceAccount', entity.each('subjects').filter(s, s.getOrEmpty('kind') == 'User')
            .map(s, s.getOrEmpty('name').split(':')).filter(p, p.size() == 4 && p[0] == 'system' && p[1] == 'serviceaccount')
            .map(p, {'namespace': p[2], 'name': p[3]}))
      - label: subject
        reverse: true
        ifAbsent: ignore
        cel: >-
          entity.each('subjects').filter(s, s.getOrEmpty('kind') == 'Group' && s.getOrEmpty('name').startsWith('system:serviceaccounts'))
            .map(s, refBuilder().outgoing(ref('group', s.name)))

  - gvk: v1/ServiceAccount
    ifAbsent: ignore
    pick:
      - "[refBuilder().incoming(ref('group', 'system:serviceaccounts')).incoming(ref('group', 'system:serviceaccounts:' + ns))]"

  - group: rbac.authorization.k8s.io
    cel: kind in ['Role', 'ClusterRole']
    ifAbsent: ignore
    pick:
      - label: aggregates
        cel: entity.each('aggregationRule.clusterRoleSelectors').map(s, refsToSelected('rbac.authorization.k8s.io/v1/ClusterRole', '', s)).flatten()
      - label: podSecurityPolicy
        cel: >-
          entity.each('rules').filter(r, 'podsecuritypolicies' in r.each('resources') && r.each('verbs').exists(v, v in ['use', '*']))
            .map(r, r.each('resourceNames') == []
              ? refsToSelected('policy/v1beta1/PodSecurityPolicy', '', {})
              : refsTo('policy/v1beta1/PodSecurityPolicy', r.each('resourceNames'))).flatten()

  - kind: PodSecurityPolicy
    ifAbsent: ignore
    pick:
      - {label: csi driver, cel: "refsTo('storage.k8s.io/v1/CSIDriver', entity.each('spec.allowedCSIDrivers'))"}
      - label: runtimeClass
        cel: refsTo('node.k8s.io/v1/RuntimeClass', entity.each('spec.runtimeClass.allowedRuntimeClassNames|defaultRuntimeClassName').filter(n, n != '*'))

  - group: authorization.k8s.io
    cel: kind in ['SubjectAccessReview', 'LocalSubjectAccessReview']
    ifAbsent: ignore
    pick:
      - label: serviceAccount
        cel: >-
          refsTo('v1/ServiceAccount', [entity.spec.getOrEmpty('user').split(':')]
            .filter(p, p.size() == 4 && p[0] == 'system' && p[1] == 'serviceaccount').map(p, {'namespace': p[2], 'name': p[3]}))

  - group: admissionregistration.k8s.io
    cel: kind.endsWith('WebhookConfiguration')
    label: webhook
    pick:
      - effect: the requests that it matches are refused
        cel: refsTo('v1/Service', entity.each('webhooks').filter(w, w.getOrEmpty('failurePolicy') != 'Ignore').each('clientConfig.service'))
      - ifAbsent: warning
        effect: the requests that it matches pass unchecked
        cel: refsTo('v1/Service', entity.each('webhooks').filter(w, w.getOrEmpty('failurePolicy') == 'Ignore').each('clientConfig.service'))

  - group: admissionregistration.k8s.io
    cel: kind.endsWith('AdmissionPolicyBinding')
    pick:
      - label: policy
        ifAbsent: warning
        effect: it enforces nothing
        cel: refsTo('admissionregistration.k8s.io/v1/' + kind.replace('Binding', ''), entity.each('spec.policyName'))
      # The policy gives the kind of the parameters, and the binding their name.
      - label: params
        ifAbsent: warning
        cel: >-
          entities({'group': group, 'kind': kind.replace('Binding', ''), 'name': entity.spec.policyName})
            .map(p, p.entity.each('spec.paramKind').filter(k, gvk(k) != '')).flatten()
            .map(k, refsTo(gvk(k), entity.each('spec.paramRef'))
              .map(b, entity.spec.paramRef.getOrEmpty('parameterNotFoundAction') == 'Allow' ? b.tag('optional:ref') : b)).flatten()

  - group: apiregistration.k8s.io
    kind: APIService
    pick:
      - {label: apiService, effect: its API is unavailable and discovery fails, cel: "refsTo('v1/Service', entity.each('spec.service'))"}

  - group: apiextensions.k8s.io
    kind: CustomResourceDefinition
    pick:
      - label: conversion webhook
        effect: objects of the kind cannot be converted between versions
        cel: refsTo('v1/Service', entity.each('spec.conversion.webhook.clientConfig.service'))
