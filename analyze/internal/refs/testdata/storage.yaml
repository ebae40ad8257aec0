{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: bound}, spec: {volumeName: pv, storageClassName: fast, dataSource: {kind: PersistentVolumeClaim, name: original}}}
# -> PersistentVolume pv (volumeName)
# -> StorageClass fast (storageClass)
# -> PersistentVolumeClaim default/original (dataSource)
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: new}, spec: {storageClassName: fast, dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday}}}
# -> StorageClass fast (storageClass)
# -> VolumeSnapshot default/monday (dataSource)
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv}, spec: {storageClassName: fast, claimRef: {namespace: default, name: bound}, csi: {driver: disk, nodeStageSecretRef: {namespace: csi, name: key}}}}
# -> StorageClass fast (storageClass)
# <- PersistentVolumeClaim default/bound (claimRef)
# -> CSIDriver disk (csi driver)
# -> Secret csi/key (csi secret)
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk}
# -> CSIDriver disk (provisioner)
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: kubernetes.io/no-provisioner}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n1}, spec: {drivers: [{name: disk}]}}
# -> CSIDriver disk (csi driver)
---
{apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: c}, storageClassName: fast}
# -> StorageClass fast (storageClass)
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: a}
spec:
  attacher: disk
  nodeName: n1
  source:
    persistentVolumeName: pv
    inlineVolumeSpec: {claimRef: {namespace: default, name: bound}, storageClassName: fast, csi: {driver: inline, nodePublishSecretRef: {namespace: csi, name: key}}}
# -> CSIDriver disk (attacher)
# -> Node n1 (node)
# -> PersistentVolume pv (volume)
# -> PersistentVolumeClaim default/bound (claimRef)
# -> StorageClass fast (storageClass)
# -> CSIDriver inline (csi driver)
# -> Secret csi/key (csi secret)
---
{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, metadata: {name: monday}, spec: {volumeSnapshotClassName: disk, source: {persistentVolumeClaimName: bound}}}
# -> VolumeSnapshotClass disk (snapshotClass)
# -> PersistentVolumeClaim default/bound (source)
