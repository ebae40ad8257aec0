# The roles and bindings that every API server creates and that users bind or inherit, as of Kubernetes 1.34.
# They stand in where a snapshot cannot show the real ones. The roles of the control plane's own components are left out.
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: cluster-admin}
  rules:
    - apiGroups: ["*"]
      resources: ["*"]
      verbs: ["*"]
    - nonResourceURLs: ["*"]
      verbs: ["*"]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: admin}
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}}]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: edit, labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}}
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}}]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: view, labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}}
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:aggregate-to-admin", labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}}
  rules:
    - apiGroups: [authorization.k8s.io]
      resources: [localsubjectaccessreviews]
      verbs: [create]
    - apiGroups: [rbac.authorization.k8s.io]
      resources: [rolebindings, roles]
      verbs: [create, delete, deletecollection, get, list, patch, update, watch]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:aggregate-to-edit", labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}}
  rules:
    - apiGroups: [""]
      resources: [pods/attach, pods/exec, pods/portforward, pods/proxy, secrets, services/proxy]
      verbs: [get, list, watch]
    - apiGroups: [""]
      resources: [serviceaccounts]
      verbs: [impersonate]
    - apiGroups: [""]
      resources: [pods, pods/attach, pods/exec, pods/portforward, pods/proxy]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [""]
      resources: [pods/eviction]
      verbs: [create]
    - apiGroups: [""]
      resources: [configmaps, events, persistentvolumeclaims, replicationcontrollers, replicationcontrollers/scale, secrets, serviceaccounts, services, services/proxy]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [""]
      resources: [serviceaccounts/token]
      verbs: [create]
    - apiGroups: [apps]
      resources: [daemonsets, deployments, deployments/rollback, deployments/scale, replicasets, replicasets/scale, statefulsets, statefulsets/scale]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [autoscaling]
      resources: [horizontalpodautoscalers]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [batch]
      resources: [cronjobs, jobs]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [extensions]
      resources: [daemonsets, deployments, deployments/rollback, deployments/scale, ingresses, networkpolicies, replicasets, replicasets/scale, replicationcontrollers/scale]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [policy]
      resources: [poddisruptionbudgets]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [networking.k8s.io]
      resources: [ingresses, networkpolicies]
      verbs: [create, delete, deletecollection, patch, update]
    - apiGroups: [coordination.k8s.io]
      resources: [leases]
      verbs: [create, delete, deletecollection, get, list, patch, update, watch]
    - apiGroups: [resource.k8s.io]
      resources: [resourceclaims, resourceclaimtemplates]
      verbs: [create, delete, deletecollection, patch, update]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:aggregate-to-view", labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}
  rules:
    - apiGroups: [""]
      resources: [configmaps, endpoints, persistentvolumeclaims, persistentvolumeclaims/status, pods, replicationcontrollers, replicationcontrollers/scale, serviceaccounts, services, services/status]
      verbs: [get, list, watch]
    - apiGroups: [""]
      resources: [bindings, events, limitranges, namespaces/status, pods/log, pods/status, replicationcontrollers/status, resourcequotas, resourcequotas/status]
      verbs: [get, list, watch]
    - apiGroups: [""]
      resources: [namespaces]
      verbs: [get, list, watch]
    - apiGroups: [discovery.k8s.io]
      resources: [endpointslices]
      verbs: [get, list, watch]
    - apiGroups: [apps]
      resources: [controllerrevisions, daemonsets, daemonsets/status, deployments, deployments/scale, deployments/status, replicasets, replicasets/scale, replicasets/status, statefulsets, statefulsets/scale, statefulsets/status]
      verbs: [get, list, watch]
    - apiGroups: [autoscaling]
      resources: [horizontalpodautoscalers, horizontalpodautoscalers/status]
      verbs: [get, list, watch]
    - apiGroups: [batch]
      resources: [cronjobs, cronjobs/status, jobs, jobs/status]
      verbs: [get, list, watch]
    - apiGroups: [extensions]
      resources: [daemonsets, daemonsets/status, deployments, deployments/scale, deployments/status, ingresses, ingresses/status, networkpolicies, replicasets, replicasets/scale, replicasets/status, replicationcontrollers/scale]
      verbs: [get, list, watch]
    - apiGroups: [policy]
      resources: [poddisruptionbudgets, poddisruptionbudgets/status]
      verbs: [get, list, watch]
    - apiGroups: [networking.k8s.io]
      resources: [ingresses, ingresses/status, networkpolicies]
      verbs: [get, list, watch]
    - apiGroups: [resource.k8s.io]
      resources: [resourceclaims, resourceclaims/status, resourceclaimtemplates]
      verbs: [get, list, watch]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:basic-user"}
  rules:
    - apiGroups: [authorization.k8s.io]
      resources: [selfsubjectaccessreviews, selfsubjectrulesreviews]
      verbs: [create]
    - apiGroups: [authentication.k8s.io]
      resources: [selfsubjectreviews]
      verbs: [create]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:discovery"}
  rules:
    - nonResourceURLs: [/api, "/api/*", /apis, "/apis/*", /healthz, /livez, /openapi, "/openapi/*", /readyz, /version, /version/]
      verbs: [get]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:public-info-viewer"}
  rules:
    - nonResourceURLs: [/healthz, /livez, /readyz, /version, /version/]
      verbs: [get]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:service-account-issuer-discovery"}
  rules:
    - nonResourceURLs: [/.well-known/openid-configuration, /.well-known/openid-configuration/, /openid/v1/jwks, /openid/v1/jwks/]
      verbs: [get]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:auth-delegator"}
  rules:
    - apiGroups: [authentication.k8s.io]
      resources: [tokenreviews]
      verbs: [create]
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "system:monitoring"}
  rules:
    - nonResourceURLs: [/healthz, "/healthz/*", /livez, "/livez/*", /metrics, /metrics/slis, /readyz, "/readyz/*"]
      verbs: [get]
    - apiGroups: [""]
      resources: [nodes/metrics]
      verbs: [get]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: extension-apiserver-authentication-reader, namespace: kube-system}
  rules:
    - apiGroups: [""]
      resources: [configmaps]
      resourceNames: [extension-apiserver-authentication]
      verbs: [get, list, watch]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: cluster-admin}
  roleRef: {kind: ClusterRole, name: cluster-admin}
  subjects: [{kind: Group, name: "system:masters"}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: "system:basic-user"}
  roleRef: {kind: ClusterRole, name: "system:basic-user"}
  subjects: [{kind: Group, name: "system:authenticated"}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: "system:discovery"}
  roleRef: {kind: ClusterRole, name: "system:discovery"}
  subjects: [{kind: Group, name: "system:authenticated"}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: "system:monitoring"}
  roleRef: {kind: ClusterRole, name: "system:monitoring"}
  subjects: [{kind: Group, name: "system:monitoring"}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: "system:public-info-viewer"}
  roleRef: {kind: ClusterRole, name: "system:public-info-viewer"}
  subjects: [{kind: Group, name: "system:authenticated"}, {kind: Group, name: "system:unauthenticated"}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: "system:service-account-issuer-discovery"}
  roleRef: {kind: ClusterRole, name: "system:service-account-issuer-discovery"}
  subjects: [{kind: Group, name: "system:serviceaccounts"}]
