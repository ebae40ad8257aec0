package reconcile

import (
	"fmt"
	"strings"
	"testing"

	"kwhy.dev/kwhy/analyze/result"
)

var createdByHand = managedFields(entry("kubectl-create Update", created, webFields...))

func TestKubernetesControllers(t *testing.T) {
	const reverted, kept, waits = "reverted kubernetes", "kept kubernetes", "next-deploy kubernetes"
	deployment := web(`annotations: {deployment.kubernetes.io/revision: "2", team: a, ` + helmMarkers + "}")
	replicaSet := func(revision string) string {
		return object("apps/v1", "ReplicaSet", "web-1", ownedBy("apps/v1", "Deployment", "web")+
			`, annotations: {deployment.kubernetes.io/revision: "`+revision+`", team: a, kots.io/app-slug: x, `+helmMarkers+"}", "spec: "+webSpec)
	}
	pod := func(owner, phase string) string {
		return object("v1", "Pod", "p", owner, "spec: {containers: [{name: main, image: a}], tolerations: [{key: a}]}, status: {phase: "+phase+"}")
	}
	endpointsOf := func(selector string) []string {
		return docs(object("v1", "Endpoints", "s", fluxLabels+", "+managedFields(entry("kube-controller-manager Update", created, "subsets")), "subsets: [{}]"), object("v1", "Service", "s", "", "spec: {"+selector+"}"))
	}
	role := func(autoupdate string) string {
		return object("rbac.authorization.k8s.io/v1", "ClusterRole", "system:x", `labels: {kubernetes.io/bootstrapping: rbac-defaults}, annotations: {rbac.authorization.kubernetes.io/autoupdate: "`+autoupdate+`"}`, "rules: [{verbs: [get]}]")
	}
	runScenarios(t, cluster, []scenario{
		{"the current ReplicaSet, whose markers are copies", docs(replicaSet("2"), deployment), verdicts{replicas: reverted, `metadata.annotations["team"]`: reverted, image: kept, deletion: reverted}},
		{"an old ReplicaSet", docs(replicaSet("1"), deployment), verdicts{replicas: reverted, `metadata.annotations["team"]`: kept, deletion: kept}},
		{"a Pod", docs(pod(ownedBy("apps/v1", "ReplicaSet", "web-1"), "Running"), replicaSet("2"), deployment), verdicts{
			"spec.containers[0].image": waits, "spec.tolerations[1]": waits, "spec.tolerations[0].key": "rejected kubernetes",
			"spec.containers[0].command": "rejected kubernetes", "status.phase": "rejected kubernetes", deletion: reverted,
		}},
		{"the Pod of a finished Job", docs(pod(ownedBy("batch/v1", "Job", "j"), "Succeeded")), verdicts{deletion: kept}},
		{"a mirror Pod", docs(pod("annotations: {kubernetes.io/config.mirror: x}, "+ownedBy("v1", "Node", "n"), "Running")), verdicts{deletion: reverted}},
		{"the Job of a CronJob", docs(object("batch/v1", "Job", "j", ownedBy("batch/v1", "CronJob", "c"), "spec: {parallelism: 1}")), verdicts{"spec.parallelism": kept, deletion: kept}},
		{"Endpoints with a selector", endpointsOf("selector: {a: b}"), verdicts{"subsets": waits, deletion: reverted}},
		{"a bootstrap role", docs(role("true")), verdicts{"rules[0].verbs": waits, "rules[1]": kept, deletion: waits}},
		{"a bootstrap role that opts out", docs(role("false")), verdicts{"rules[0].verbs": kept}},
		{"the root CA", docs(object("v1", "ConfigMap", "kube-root-ca.crt", "", "data: {ca.crt: x}")), verdicts{"data.extra": reverted, `metadata.labels["a"]`: kept}},
		{"a system namespace", docs(object("v1", "Namespace", "kube-system", "", "")), verdicts{deletion: "rejected"}},
	})
}

func TestAdviceOnAPodLeadsToTheTopOfTheChain(t *testing.T) {
	v := ask(t, cluster(t,
		object("v1", "Pod", "p", ownedBy("apps/v1", "ReplicaSet", "web-1"), "spec: {containers: [{name: main, image: a}]}"),
		object("apps/v1", "ReplicaSet", "web-1", ownedBy("apps/v1", "Deployment", "web"), ""), argoWeb(""), store(selfHeal),
	), "spec.containers[0].image")
	assertContains(t, v.ChangeInstead, "Change "+image+" of Deployment shop/web", "https://git.example/r")
}

func hpa(name, spec, status string) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", name, "", "spec: {scaleTargetRef: {kind: Deployment, name: web}, "+spec+"}, status: {"+status+"}")
}

func TestAutoscalers(t *testing.T) {
	scaled := func(metadata, spec string) string {
		return object("keda.sh/v1alpha1", "ScaledObject", "s", metadata, "spec: {scaleTargetRef: {name: web}, "+spec+"}")
	}
	runScenarios(t, cluster, []scenario{
		{"an HPA clamps, and 0 switches it off", docs(web(createdByHand), hpa("any", "minReplicas: 2, maxReplicas: 5", "")), verdicts{
			replicas: "reverted hpa", replicas + " -> 9": "reverted hpa", replicas + " -> 4": "reverted hpa", replicas + " -> 0": "kept hpa", image: "kept",
		}},
		{"without metrics it only clamps", docs(web(createdByHand), hpa("any", "minReplicas: 2, maxReplicas: 5", `conditions: [{type: ScalingActive, status: "False", reason: FailedGetResourceMetric}]`)),
			verdicts{replicas + " -> 4": "kept hpa", replicas + " -> 1": "reverted hpa"}},
		{"a watch is faster than the HPA", docs(argoWeb(""), store(selfHeal), hpa("any", "maxReplicas: 5", "")), verdicts{replicas + " -> 9": "reverted argocd", replicas + " -> 0": "reverted argocd"}},
		{"KEDA does not let 0 stay", docs(web(createdByHand), scaled("", "minReplicaCount: 1")), verdicts{replicas + " -> 0": "reverted keda"}},
		{"KEDA paused", docs(web(createdByHand), scaled(`annotations: {autoscaling.keda.sh/paused: "true"}`, "")), verdicts{replicas: "next-deploy keda"}},
	})
}

func TestAVPAOverridesWhatStays(t *testing.T) {
	for policy, overrides := range map[string]bool{
		"": true, "updatePolicy: {updateMode: 'Off'}": false,
		"resourcePolicy: {containerPolicies: [{containerName: main, controlledValues: RequestsOnly}]}": false,
	} {
		vpa := object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "v", "", "spec: {targetRef: {kind: Deployment, name: web}, "+policy+"}")
		if v := ask(t, cluster(t, web(createdByHand), vpa), memory); v.Outcome != result.Kept || strings.Contains(v.When, "overrides") != overrides {
			t.Errorf("%q: got %s %s", policy, v.Outcome, v.When)
		}
	}
}

func TestTracesOfAnHPAThatWasNotCollected(t *testing.T) {
	event := func(hpa, reason, message string) string {
		return object("v1", "Event", hpa+reason, "", fmt.Sprintf("involvedObject: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, namespace: shop, name: %s}, reason: %s, message: %q", hpa, reason, message))
	}
	scaled := web(managedFields(entry("kubectl-create Update", created, image), entry("kube-controller-manager Update scale", later, replicas)))
	noMetrics := event("web", "FailedComputeMetricsReplicas", "invalid metrics")
	runScenarios(t, bundle, []scenario{
		{"a scale entry", docs(scaled), verdicts{replicas: "reverted hpa"}},
		{"Events under a like name", docs(web(createdByHand), event("web-hpa", "SuccessfulRescale", "New size: 4")), verdicts{replicas: "reverted hpa"}},
		{"another workload's HPA", docs(web(createdByHand), event("api", "SuccessfulRescale", "New size: 4"), object("apps/v1", "Deployment", "api", "", "")), verdicts{replicas: "kept"}},
		{"an Event shows the lower bound only", docs(scaled, noMetrics, event("web", "SuccessfulRescale", "New size: 3; reason: Current number of replicas below Spec.MinReplicas")),
			verdicts{replicas + " -> 1": "reverted hpa", replicas + " -> 9": "unknown hpa", replicas: "reverted hpa"}},
	})
	if v := ask(t, bundle(t, scaled, event("traffic", "SuccessfulRescale", "New size: 4")), replicas); v.Source == nil || v.Source.Name != "traffic" {
		t.Errorf("the only stray HPA of the namespace is not the source: %+v", v)
	}
	if v := ask(t, bundle(t, web(createdByHand)), replicas); v.Outcome != result.Kept || v.Confidence != result.Medium {
		t.Errorf("no trace should mean kept, at medium confidence: %+v", v)
	}
	if v := ask(t, cluster(t, scaled), replicas); v.Outcome != result.Kept {
		t.Errorf("the entry of an HPA that is gone was believed: %+v", v)
	}
}

func TestMetacontroller(t *testing.T) {
	child := web(ownedBy("example.com/v1", "Tenant", "acme") + `, annotations: {metacontroller.k8s.io/last-applied-configuration: '` + webManifest + "'}")
	composite := func(strategy string) string {
		return object("metacontroller.k8s.io/v1alpha1", "CompositeController", "c", "",
			"spec: {parentResource: {apiVersion: example.com/v1, resource: tenants}, childResources: [{apiVersion: apps/v1, resource: deployments, "+strategy+"}]}")
	}
	runScenarios(t, cluster, []scenario{
		{"lists without a shared key are replaced", docs(child, composite("updateStrategy: {method: RollingInPlace}")),
			verdicts{image: "reverted metacontroller", debugEnv: "kept metacontroller", "spec.template.spec.containers[0].args[1]": "reverted metacontroller"}},
		{"OnDelete only brings back", docs(child, composite("")), verdicts{image: "kept metacontroller", deletion: "reverted metacontroller"}},
		{"an absent controller", docs(child), verdicts{image: "unknown metacontroller", debugEnv: "kept metacontroller"}},
	})
}

func TestStrangersLeaveTheOutcomeOpen(t *testing.T) {
	runScenarios(t, cluster, []scenario{
		{"an unknown owner", docs(web(ownedBy("example.com/v1", "Shop", "s") + ", " + managedFields(entry("manager Update", created, image)))), verdicts{image: "unknown example.com", debugEnv: "unknown example.com"}},
		{"an unknown creator", docs(web(managedFields(entry("deployer Apply", created, image)))), verdicts{image: "unknown deployer", deletion: "unknown deployer"}},
		{"an unknown writer of one field", docs(web(managedFields(entry("kubectl-create Update", created, image), entry("downscaler Update", later, replicas)))),
			verdicts{replicas: "unknown downscaler", image: "kept"}},
	})
}
