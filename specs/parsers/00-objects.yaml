# What any object can refer to. docs/references.md describes the format.
ref-parsers:
  - cel: namespaced
    background: true
    ifAbsent: ignore
    pick:
      - {label: namespace, cel: "[refBuilder().outgoing(id('v1/Namespace', '', ns))]"}

  - cel: gvk in CRDs
    background: true
    pick:
      - {label: crd, cel: "[refBuilder().outgoing(ref('crd', gvk))]"}

  - group: apiextensions.k8s.io
    kind: CustomResourceDefinition
    background: true
    pick:
      - >-
        entity.each('spec.versions.name').map(v,
          refBuilder().incoming(ref('crd', entity.spec.group + '/' + string(v) + '/' + entity.spec.names.kind)))

  - cel: has(entity.metadata.ownerReferences)
    background: true
    reverse: true
    pick:
      - >-
        entity.metadata.each('ownerReferences').filter(o, ['apiVersion', 'kind', 'name'].all(k, o.getOrEmpty(k) != '')).map(o,
          [refBuilder().outgoing(id(o.apiVersion + '/' + o.kind, ns, o.name))]
          .map(b, o.?controller.orValue(false) == true
            ? b.label('controller').attribute('origin:owner', 'controller').attribute('kubernetes:ownerController', 'true')
            : b.label('owner').attribute('origin:owner', 'dependent').attribute('kubernetes:ownerController', 'false'))
          .map(b, o.?blockOwnerDeletion.orValue(false) == true ? b.attribute('kubernetes:blockOwnerDeletion', 'true') : b)[0])

  # Rancher's wrangler, and so k3s, records an owner in annotations, which can cross namespaces.
  - cel: kind != 'Event' && entity.annotations().getOrEmpty('objectset.rio.cattle.io/owner-name') != ''
    label: objectset-owner
    ifAbsent: ignore
    attributes:
      - origin:objectset: rio.cattle.io
      - hydra:parent-via: objectset-owner
      - hydra:parent-direction: outgoing
    reverse: true
    pick:
      - >-
        [entity.annotations()].map(a, refBuilder().outgoing(id(
          objectsetRioOwnerGvkToHydraGvk(a.getOrEmpty('objectset.rio.cattle.io/owner-gvk')),
          a.getOrEmpty('objectset.rio.cattle.io/owner-namespace'),
          a.getOrEmpty('objectset.rio.cattle.io/owner-name'))))

  - kind: Event
    cel: group in ['', 'events.k8s.io']
    background: true
    ifAbsent: ignore
    pick:
      - label: regarding
        cel: refsTo('v1/Pod', entity.each('involvedObject|regarding')).map(b, b.refType('regarding'))
      - label: related
        cel: refsTo('v1/Pod', entity.each('related'))
      - >-
        entity.each('involvedObject|regarding').map(o,
          controllerIds(idString(gvk(o), o.getOrEmpty('namespace'), o.getOrEmpty('name')))).flatten()
        .map(i, refBuilder().incoming(ref('event', i)))

  - cel: hasPodSpec
    background: true
    pick:
      - {label: workloadRegardingEvent, cel: "[refBuilder().outgoing(ref('event', id))]"}
      - label: podMetrics
        cel: "[refBuilder().outgoing(ref('podMetrics', id))]"

  - group: metrics.k8s.io
    kind: PodMetrics
    background: true
    ifAbsent: ignore
    pick:
      - {label: podMetricsPod, cel: "refsTo('v1/Pod', [name])"}
      - controllerIds(idString('v1/Pod', ns, name)).map(i, refBuilder().incoming(ref('podMetrics', i)))
