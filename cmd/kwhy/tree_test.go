package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const treeManifests = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {metadata: {labels: {app: web}}, spec: {volumes: [{configMap: {name: shared}}]}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: {template: {metadata: {labels: {app: web}}, spec: {volumes: [{configMap: {name: shared}}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {defaultBackend: {service: {name: web}}}}
`

func TestTreePrintsASubtreeOnce(t *testing.T) {
	want := `ConfigMap default/shared ◀
├─ used by Deployment a (volume)
│  └─ used by Service web (service)
│     └─ used by Ingress web (ingress)
└─ used by Deployment b (volume)
   └─ used by Service web (service)  (shown elsewhere)
`
	if difference := cmp.Diff(want, kwhyWithInput(t, treeManifests, "tree", "cm/shared", "-f", "-").expect(t, 0).stdout); difference != "" {
		t.Errorf("tree (-want +got):\n%s", difference)
	}
}

func TestTreeStopsAtTheDepthAskedFor(t *testing.T) {
	got := kwhyWithInput(t, treeManifests, "tree", "cm/shared", "--depth", "1", "-f", "-").expect(t, 0, "Deployment a (volume)  ...")
	if strings.Contains(got.stdout, "Service") {
		t.Errorf("the tree goes too deep:\n%s", got.stdout)
	}
}

func TestTreeEndsInACycleOfOwners(t *testing.T) {
	const cycle = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: a, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: b, controller: true}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: b, uid: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, controller: true}, {apiVersion: v1, kind: Node, name: n1}]}}`
	kwhyWithInput(t, cycle, "tree", "cm/b", "-f", "-").expect(t, 0, "also owned by Node n1", "ConfigMap b  (shown elsewhere)")
}

func TestTreeShowsBothSidesOfAShopObject(t *testing.T) {
	kwhy(t, "tree", "deploy/cart", "-f", shopBundle).expect(t, 0, "Application argocd/cart (argocd", "└─ Deployment storefront/cart ◀  2/2 ready", "uses Node node-2")
	kwhy(t, "tree", "deploy/labeler", "-f", shopBundle).expect(t, 0, "uses ConfigMap labeler-config (envFrom)  MISSING", "CreateContainerConfigError")
	kwhy(t, "tree", "hr/proxy", "-f", shopBundle, "-o", "json").expect(t, 0, `"relation": "managed"`, `"name": "proxy-admin"`)
}

func TestTreeShowsWhatARenderedApplicationDeploys(t *testing.T) {
	kwhy(t, "tree", "application/cart", "-f", shopGit).expect(t, 0, "manages Deployment storefront/cart")
}
