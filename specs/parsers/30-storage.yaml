# Claims, volumes, classes and CSI.
ref-parsers:
  - gvk: v1/PersistentVolumeClaim
    pick:
      - label: volumeName
        tag: [uninstall-force]
        effect: the claim cannot be mounted
        cel: refsTo('v1/PersistentVolume', entity.each('spec.volumeName'))
      - {label: dataSource, ifAbsent: ignore, cel: "refsTo('v1/PersistentVolumeClaim', entity.each('spec.dataSource|dataSourceRef'))"}
      - {label: storageClass, ifAbsent: ignore, cel: "refsTo('storage.k8s.io/v1/StorageClass', entity.each('spec.storageClassName'))"}

  # A claim that has its volume no longer needs its class or its source.
  - gvk: v1/PersistentVolumeClaim
    cel: entity.each('spec.volumeName') == []
    effect: no volume can be provisioned for it
    pick:
      - label: storageClass
        cel: >-
          [entity.annotations().getOrEmpty('volume.beta.kubernetes.io/storage-class')].map(legacy,
            refsTo('storage.k8s.io/v1/StorageClass', legacy != '' ? [legacy] : entity.each('spec.storageClassName')))[0]
      - {label: dataSource, cel: "refsTo('v1/PersistentVolumeClaim', entity.each('spec.dataSource|dataSourceRef'))"}

  - gvk: v1/PersistentVolume
    ifAbsent: ignore
    pick:
      - {label: storageClass, cel: "refsTo('storage.k8s.io/v1/StorageClass', entity.each('spec.storageClassName'))"}
      - {label: claimRef, reverse: true, cel: "refsTo('v1/PersistentVolumeClaim', entity.each('spec.claimRef'))"}
      - {label: csi driver, cel: "refsTo('storage.k8s.io/v1/CSIDriver', entity.each('spec.csi.driver'))"}
      - label: csi secret
        ifAbsent: warning
        cel: >-
          refsTo('v1/Secret', entity.each(
            'spec.csi.controllerPublishSecretRef|controllerExpandSecretRef|nodeStageSecretRef|nodePublishSecretRef|nodeExpandSecretRef'))

  # A provisioner need not have a CSIDriver, and one with a slash in its name cannot.
  - group: storage.k8s.io
    kind: StorageClass
    ifAbsent: ignore
    pick:
      - {label: provisioner, cel: "refsTo('storage.k8s.io/v1/CSIDriver', entity.each('provisioner').filter(p, !string(p).contains('/')))"}

  - group: storage.k8s.io
    kind: CSINode
    ifAbsent: ignore
    pick:
      - {label: csi driver, cel: "refsTo('storage.k8s.io/v1/CSIDriver', entity.each('spec.drivers.name'))"}

  - group: storage.k8s.io
    kind: CSIStorageCapacity
    ifAbsent: ignore
    pick:
      - {label: storageClass, cel: "refsTo('storage.k8s.io/v1/StorageClass', entity.each('storageClassName'))"}

  - group: storage.k8s.io
    kind: VolumeAttachment
    ifAbsent: ignore
    pick:
      - {label: attacher, cel: "refsTo('storage.k8s.io/v1/CSIDriver', entity.each('spec.attacher'))"}
      - {label: node, cel: "refsTo('v1/Node', entity.each('spec.nodeName'))"}
      - {label: volume, cel: "refsTo('v1/PersistentVolume', entity.each('spec.source.persistentVolumeName'))"}
      - {label: claimRef, cel: "refsTo('v1/PersistentVolumeClaim', entity.each('spec.source.inlineVolumeSpec.claimRef'))"}
      - {label: storageClass, cel: "refsTo('storage.k8s.io/v1/StorageClass', entity.each('spec.source.inlineVolumeSpec.storageClassName'))"}
      - {label: csi driver, cel: "refsTo('storage.k8s.io/v1/CSIDriver', entity.each('spec.source.inlineVolumeSpec.csi.driver'))"}
      - label: csi secret
        cel: >-
          refsTo('v1/Secret', entity.each('spec.source.inlineVolumeSpec.csi.' +
            'controllerPublishSecretRef|controllerExpandSecretRef|nodeStageSecretRef|nodePublishSecretRef|nodeExpandSecretRef'))

  - group: snapshot.storage.k8s.io
    kind: VolumeSnapshot
    ifAbsent: ignore
    pick:
      - {label: source, cel: "refsTo('v1/PersistentVolumeClaim', entity.each('spec.source.persistentVolumeClaimName'))"}
      - {label: snapshotClass, cel: "refsTo('snapshot.storage.k8s.io/v1/VolumeSnapshotClass', entity.each('spec.volumeSnapshotClassName'))"}
