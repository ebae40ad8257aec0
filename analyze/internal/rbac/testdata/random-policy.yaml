# Random roles and bindings, which were created on a Kubernetes 1.34 API server to record random-answers.txt.
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ra"}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "rb"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c0", "labels": {}}, "rules": [{"verbs": ["update", "list"], "apiGroups": ["storage.k8s.io"], "resources": ["storageclasses/log"]}, {"verbs": ["list", "delete"], "apiGroups": ["*"], "resources": ["roles"]}, {"verbs": ["list", "get"], "apiGroups": ["*"], "resources": ["pods"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c1", "labels": {}}, "rules": [{"verbs": ["*", "create"], "apiGroups": [""], "resources": ["nodes/*"]}, {"verbs": ["create", "get"], "apiGroups": ["*"], "resources": ["secrets/log"]}, {"verbs": ["list", "update"], "apiGroups": [""], "resources": ["nodes/scale"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c2", "labels": {}}, "rules": [{"verbs": ["get", "*"], "apiGroups": ["rbac.authorization.k8s.io"], "resources": ["roles"]}, {"verbs": ["list", "*"], "apiGroups": ["storage.k8s.io"], "resources": ["*"]}, {"verbs": ["list", "create"], "apiGroups": ["apps"], "resources": ["deployments"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c3", "labels": {}}, "rules": [{"verbs": ["*", "list"], "apiGroups": [""], "resources": ["pods"], "resourceNames": ["n1"]}, {"verbs": ["create", "get"], "apiGroups": [""], "resources": ["pods"], "resourceNames": ["n2"]}, {"verbs": ["update", "delete"], "apiGroups": ["*"], "resources": ["secrets/status"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c4", "labels": {"agg": "x"}}, "rules": [{"verbs": ["delete", "list"], "apiGroups": [""], "resources": ["nodes/log"], "resourceNames": ["n1"]}, {"verbs": ["create", "delete"], "apiGroups": ["rbac.authorization.k8s.io"], "resources": ["*"]}, {"verbs": ["get", "*"], "apiGroups": [""], "resources": ["secrets"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c5", "labels": {}}, "rules": [{"verbs": ["delete", "list"], "apiGroups": ["batch"], "resources": ["jobs/log"]}, {"verbs": ["list", "update"], "apiGroups": ["apps"], "resources": ["deployments/status"]}, {"verbs": ["post"], "nonResourceURLs": ["*"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c6", "labels": {}}, "rules": [{"verbs": ["update", "list"], "apiGroups": ["apps"], "resources": ["deployments"]}, {"verbs": ["update", "create"], "apiGroups": [""], "resources": ["secrets"], "resourceNames": ["n2"]}, {"verbs": ["*", "get"], "apiGroups": ["batch"], "resources": ["*/log"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c7", "labels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}, "rules": [{"verbs": ["create", "update"], "apiGroups": ["*"], "resources": ["secrets"]}, {"verbs": ["create", "*"], "apiGroups": ["storage.k8s.io"], "resources": ["*/status"]}, {"verbs": ["list", "get"], "apiGroups": ["storage.k8s.io"], "resources": ["storageclasses/status"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c8", "labels": {}}, "rules": [{"verbs": ["update", "delete"], "apiGroups": ["storage.k8s.io"], "resources": ["*/status"], "resourceNames": ["n1"]}, {"verbs": ["delete", "create"], "apiGroups": [""], "resources": ["*"]}, {"verbs": ["get", "list"], "apiGroups": [""], "resources": ["secrets/*"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "c9", "labels": {"agg": "x"}}, "rules": [{"verbs": ["get", "*"], "apiGroups": ["*"], "resources": ["deployments"]}, {"verbs": ["get", "create"], "apiGroups": ["batch"], "resources": ["jobs"]}, {"verbs": ["delete", "update"], "apiGroups": [""], "resources": ["pods"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "agg", "labels": {}}, "aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"agg": "x"}}]}, "rules": [{"verbs": ["update", "get"], "apiGroups": [""], "resources": ["secrets/*"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r0", "labels": {}, "namespace": "ra"}, "rules": [{"verbs": ["update", "*"], "apiGroups": ["*"], "resources": ["*/scale"]}, {"verbs": ["create", "update"], "apiGroups": [""], "resources": ["secrets/*"], "resourceNames": ["n1"]}, {"verbs": ["list", "create"], "apiGroups": [""], "resources": ["secrets/status"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r1", "labels": {}, "namespace": "ra"}, "rules": [{"verbs": ["list", "get"], "apiGroups": ["*"], "resources": ["pods/status"]}, {"verbs": ["delete", "update"], "apiGroups": ["*"], "resources": ["deployments/*"], "resourceNames": ["n2"]}, {"verbs": ["list", "get"], "apiGroups": ["*"], "resources": ["nodes"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r2", "labels": {}, "namespace": "ra"}, "rules": [{"verbs": ["update", "delete"], "apiGroups": [""], "resources": ["*/*"]}, {"verbs": ["create", "delete"], "apiGroups": ["apps"], "resources": ["deployments"], "resourceNames": ["n1"]}, {"verbs": ["*", "delete"], "apiGroups": ["batch"], "resources": ["jobs"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b0", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "User", "name": "system:serviceaccount:ra:s2"}], "roleRef": {"kind": "Role", "name": "r1", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b1", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "Group", "name": "system:serviceaccounts:ra"}], "roleRef": {"kind": "Role", "name": "r0", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b2", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "ServiceAccount", "name": "s1"}], "roleRef": {"kind": "Role", "name": "r1", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b3", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "ServiceAccount", "name": "s2", "namespace": "ra"}], "roleRef": {"kind": "ClusterRole", "name": "c4", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b4", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "User", "name": "u4"}], "roleRef": {"kind": "ClusterRole", "name": "c5", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b5", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "Group", "name": "system:serviceaccounts:ra"}], "roleRef": {"kind": "Role", "name": "r1", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b6", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "Group", "name": "g1"}], "roleRef": {"kind": "Role", "name": "r1", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b7", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "ServiceAccount", "name": "s1"}], "roleRef": {"kind": "ClusterRole", "name": "c9", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b8", "labels": {}, "namespace": "ra"}, "subjects": [{"kind": "Group", "name": "g2"}], "roleRef": {"kind": "Role", "name": "r2", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r0", "labels": {}, "namespace": "rb"}, "rules": [{"verbs": ["get", "create"], "apiGroups": [""], "resources": ["secrets"], "resourceNames": ["*"]}, {"verbs": ["delete", "*"], "apiGroups": ["storage.k8s.io"], "resources": ["storageclasses/*"], "resourceNames": ["n1"]}, {"verbs": ["create", "get"], "apiGroups": [""], "resources": ["secrets"], "resourceNames": ["*"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r1", "labels": {}, "namespace": "rb"}, "rules": [{"verbs": ["*", "list"], "apiGroups": ["*"], "resources": ["nodes/*"]}, {"verbs": ["*", "get"], "apiGroups": ["*"], "resources": ["secrets/*"], "resourceNames": ["*"]}, {"verbs": ["update", "list"], "apiGroups": [""], "resources": ["secrets/scale"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r2", "labels": {}, "namespace": "rb"}, "rules": [{"verbs": ["list", "create"], "apiGroups": ["*"], "resources": ["*"]}, {"verbs": ["create", "list"], "apiGroups": [""], "resources": ["nodes/log"]}, {"verbs": ["get", "create"], "apiGroups": [""], "resources": ["nodes/status"], "resourceNames": ["*"]}]}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b0", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "ServiceAccount", "name": "s1", "namespace": "rb"}], "roleRef": {"kind": "ClusterRole", "name": "c2", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b1", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "User", "name": "system:serviceaccount:rb:s1"}], "roleRef": {"kind": "ClusterRole", "name": "c9", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b2", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "ServiceAccount", "name": "s2", "namespace": "ra"}], "roleRef": {"kind": "ClusterRole", "name": "c4", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b3", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "User", "name": "system:serviceaccount:rb:s2"}], "roleRef": {"kind": "Role", "name": "r1", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b4", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "User", "name": "u1"}], "roleRef": {"kind": "Role", "name": "r0", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b5", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "ServiceAccount", "name": "s1"}], "roleRef": {"kind": "Role", "name": "r0", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b6", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "User", "name": "system:serviceaccount:ra:s1"}], "roleRef": {"kind": "Role", "name": "r2", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b7", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "Group", "name": "g1"}], "roleRef": {"kind": "ClusterRole", "name": "admin", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b8", "labels": {}, "namespace": "rb"}, "subjects": [{"kind": "Group", "name": "g2"}], "roleRef": {"kind": "ClusterRole", "name": "c1", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "cb0", "labels": {}}, "subjects": [{"kind": "User", "name": "system:serviceaccount:ra:s1"}], "roleRef": {"kind": "ClusterRole", "name": "c3", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "cb1", "labels": {}}, "subjects": [{"kind": "Group", "name": "g2"}], "roleRef": {"kind": "ClusterRole", "name": "view", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "cb2", "labels": {}}, "subjects": [{"kind": "ServiceAccount", "name": "s2", "namespace": "rb"}], "roleRef": {"kind": "ClusterRole", "name": "c3", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "cb3", "labels": {}}, "subjects": [{"kind": "Group", "name": "g2"}], "roleRef": {"kind": "ClusterRole", "name": "c4", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "cb4", "labels": {}}, "subjects": [{"kind": "User", "name": "system:serviceaccount:ra:s1"}], "roleRef": {"kind": "ClusterRole", "name": "admin", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "cb5", "labels": {}}, "subjects": [{"kind": "Group", "name": "system:serviceaccounts:ra"}], "roleRef": {"kind": "ClusterRole", "name": "agg", "apiGroup": "rbac.authorization.k8s.io"}}
---
{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "cb6", "labels": {}}, "subjects": [{"kind": "ServiceAccount", "name": "s2", "namespace": "ra"}], "roleRef": {"kind": "ClusterRole", "name": "c5", "apiGroup": "rbac.authorization.k8s.io"}}
