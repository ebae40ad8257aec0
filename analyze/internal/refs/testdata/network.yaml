{apiVersion: v1, kind: Endpoints, metadata: {name: web}, subsets: [{notReadyAddresses: [{targetRef: {kind: Pod, name: web-1}}]}]}
# -> Service default/web (service)
# -> Pod default/web-1 (endpoint)
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: web-x, labels: {kubernetes.io/service-name: web}}, endpoints: [{targetRef: {kind: Pod, name: web-1}}]}
# -> Service default/web (service)
# -> Pod default/web-1 (endpoint)
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  ingressClassName: nginx
  tls: [{secretName: tls}, {hosts: [a]}]
  defaultBackend: {service: {name: fallback, port: {name: http}}}
  rules:
    - host: without-paths
    - http:
        paths:
          - backend: {service: {name: web, port: {number: 80}}}
          - backend: {service: {name: ssl-redirect, port: {name: use-annotation}}}
          - backend: {resource: {apiGroup: demo.example, kind: Bucket, name: assets}}
# -> IngressClass nginx (ingressClass)
# -> Secret default/tls (tls)
# -> Service default/fallback (ingress, port http)
# -> Service default/web (ingress, port 80)
# -> Bucket default/assets (resource backend)
---
{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: old}, spec: {rules: [{http: {paths: [{backend: {serviceName: web, servicePort: 80}}]}}]}}
# -> Service default/web (ingress, port 80)
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: alb}, spec: {parameters: {apiGroup: elbv2.k8s.aws, kind: IngressClassParams, name: alb}}}
# -> IngressClassParams alb (parameters)
---
{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: envoy}, spec: {parametersRef: {group: "", kind: ConfigMap, namespace: infra, name: envoy}}}
# -> ConfigMap infra/envoy (parameters)
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: infra}
spec:
  gatewayClassName: envoy
  infrastructure: {parametersRef: {group: "", kind: ConfigMap, name: tuning}}
  listeners: [{tls: {certificateRefs: [{name: wildcard, namespace: certs}]}}, {name: http}]
# -> GatewayClass envoy (gatewayClass)
# -> ConfigMap infra/tuning (parameters)
# -> Secret certs/wildcard (tls)
---
{apiVersion: gateway.networking.k8s.io/v1, kind: ListenerSet, metadata: {name: more}, spec: {parentRef: {name: edge, namespace: infra}}}
# -> Gateway infra/edge (parent)
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: edge, namespace: infra, port: 443}, {group: "", kind: Service, name: mesh}]
  rules:
    - backendRefs: [{name: web, port: 80}]
      filters: [{requestMirror: {backendRef: {name: shadow}}}, {extensionRef: {group: traefik.io, kind: Middleware, name: auth}}]
# -> Gateway infra/edge (parent)
# -> Service default/mesh (parent)
# -> Service default/web (backend, port 80)
# -> Service default/shadow (mirror)
# -> Middleware default/auth (filter)
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: web}
spec: {targetRefs: [{group: "", kind: Service, name: web}], validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}
# -> Service default/web (target)
# -> ConfigMap default/ca (ca)
---
{apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, metadata: {name: g, namespace: certs}, spec: {to: [{group: "", kind: Secret, name: wildcard}, {group: "", kind: Service}]}}
# -> Secret certs/wildcard (grant)
---
{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: web}, spec: {to: {kind: Service, name: web}}}
# -> Service default/web (backend)
