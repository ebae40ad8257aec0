{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: team}, imagePullSecrets: [{name: pull}], secrets: [{name: token}]}
# -> Secret team/pull (imagePullSecret)
# -> Secret team/token (secret)
---
{apiVersion: v1, kind: Secret, metadata: {name: token, namespace: team, annotations: {kubernetes.io/service-account.name: web}}, type: kubernetes.io/service-account-token}
# -> ServiceAccount team/web (token of)
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: b}
roleRef: {apiGroup: "", kind: Role, name: reader}
subjects:
  - {kind: ServiceAccount, name: local, apiGroup: ""}
  - {kind: User, name: "system:serviceaccount:ci:runner"}
  - {kind: User, name: someone}
  - {kind: Group, name: "system:serviceaccounts:team"}
# -> Role default/reader (roleRef)
# <- ServiceAccount default/local (subject)
# <- ServiceAccount ci/runner (subject)
# <- ServiceAccount team/web (subject)
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: all}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "true"}}]}}
# -> ClusterRole part (aggregates)
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: part, labels: {part: "true"}}, rules: [{resources: [podsecuritypolicies], verbs: [use]}]}
# -> PodSecurityPolicy strict (podSecurityPolicy)
---
{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: strict}, spec: {allowedCSIDrivers: [{name: disk}], runtimeClass: {allowedRuntimeClassNames: ["*", gvisor]}}}
# -> CSIDriver disk (csi driver)
# -> RuntimeClass gvisor (runtimeClass)
---
{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview, metadata: {name: r}, spec: {user: "system:serviceaccount:team:web"}}
# -> ServiceAccount team/web (serviceAccount)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: w, annotations: {cert-manager.io/inject-ca-from: hooks/serving}}
webhooks:
  - clientConfig: {service: {namespace: hooks, name: strict, port: 443}}
  - {failurePolicy: Ignore, clientConfig: {service: {namespace: hooks, name: lenient}}}
  - clientConfig: {url: "https://example.com"}
# -> Service hooks/strict (webhook, port 443)
# -> Service hooks/lenient (webhook)
# -> Certificate hooks/serving (inject-ca)
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: limits}, spec: {paramKind: {apiVersion: v1, kind: ConfigMap}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: limits}
spec: {policyName: limits, paramRef: {namespace: team, name: limits, parameterNotFoundAction: Allow}}
# -> ValidatingAdmissionPolicy limits (policy)
# -> ConfigMap team/limits (params, optional)
---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.metrics}, spec: {service: {namespace: kube-system, name: metrics}}}
# -> Service kube-system/metrics (apiService)
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.demo.example}
spec: {group: demo.example, names: {kind: Queue}, versions: [{name: v1}], conversion: {webhook: {clientConfig: {service: {namespace: hooks, name: convert}}}}}
# -> Service hooks/convert (conversion webhook)
---
{apiVersion: demo.example/v1, kind: Queue, metadata: {name: jobs}}
# -> CustomResourceDefinition queues.demo.example (crd)
