package status

import "testing"

func TestWorkloads(t *testing.T) {
	deployment := func(spec string, conditions ...string) string {
		return object("apps/v1 Deployment web", "spec: {replicas: 2, "+spec+"}, "+status("replicas: 0", conditions...))
	}
	const refused, overdue = "ReplicaFailure True FailedCreate 1m exceeded quota: small", "Progressing False ProgressDeadlineExceeded 1h"
	replicaSet := func(conditions ...string) string {
		return object("apps/v1 ReplicaSet r apps/v1 Deployment web", status("replicas: 0", conditions...))
	}
	statefulSet := object("apps/v1 StatefulSet db", "status: {replicas: 0}")
	run(t, map[string]example{
		"refused Pods are one finding": expect(deployment("", refused, overdue)+replicaSet(refused), "error pod-create-failed web", "Deployment ns/web cannot create Pods", "ResourceQuota"),
		"a StatefulSet says so only in Events": expect(
			statefulSet+event("apps/v1 StatefulSet db", "FailedCreate", "1m", "violates PodSecurity"), "error pod-create-failed db", "securityContext"),
		"a refusal that was overcome is no fault": quiet(
			object("apps/v1 StatefulSet db", "status: {replicas: 1, readyReplicas: 1}") + event("apps/v1 StatefulSet db", "FailedCreate", "1m", "quota")),
		"a rollout past its deadline":      expect(deployment("", overdue), "error rollout-stuck web"),
		"a crash explains a stuck rollout": expect(deployment("", overdue)+replicaSet()+crashing("p apps/v1 ReplicaSet r"), "error crash-loop web", "as a result, Deployment ns/web has a rollout"),
		"a rollout in progress":            quiet(deployment("", "Progressing True ReplicaSetUpdated 7m", "Available False Minimum 7m")),
		"a paused rollout":                 quiet(deployment("paused: true", overdue)),
		"a workload without Pods to blame": expect(deployment("", "Available False Minimum 2h"), "error workload-unavailable web", "Collect its Pods"),
		"a workload whose Pod is starting": quiet(statefulSet + object("v1 Pod p apps/v1 StatefulSet db", "status: {phase: Pending}", "creationTimestamp: @5s")),
		"a degraded Argo Rollout":          expect(object("argoproj.io/v1alpha1 Rollout r", "status: {phase: Degraded}"), "error rollout-stuck r"),
	})
}

func TestJobs(t *testing.T) {
	job := func(head, outcome, age string) string {
		return object("batch/v1 Job "+head, status("failed: 4, startTime: @"+age, outcome+" True BackoffLimitExceeded "+age))
	}
	const nightly = " batch/v1 CronJob nightly"
	failedPod := pod("p batch/v1 Job j", "Failed", "state: {terminated: {exitCode: 2}}")
	run(t, map[string]example{
		"a failed Job points at its last Pod": expect(job("j", "Failed", "1h")+failedPod, "error job-failed j", "in Pod p, container main exited with code 2", "`kubectl logs p -n ns -c main`"),
		"success after retries":               quiet(job("j", "Complete", "1h") + failedPod),
		"a Job that keeps retrying":           expect(object("batch/v1 Job j", "status: {active: 1, failed: 5}"), "warning job-failed j"),
		"a first retry":                       quiet(object("batch/v1 Job j", "status: {active: 1, failed: 1}") + failedPod),
		"a failed run before a good one":      quiet(job("old"+nightly, "Failed", "9h") + job("new"+nightly, "Complete", "1h")),
		"a failed run before a good one that was cleaned up": quiet(
			job("old"+nightly, "Failed", "9h") + object("batch/v1 CronJob nightly", "status: {lastSuccessfulTime: @1h}")),
		"failed runs after a good one": expect(
			job("a"+nightly, "Complete", "9h")+job("b"+nightly, "Failed", "2h")+job("c"+nightly, "Failed", "1h"), "error job-failed nightly", "2 Jobs of CronJob ns/nightly have failed"),
		"a suspended CronJob": quiet(job("old"+nightly, "Failed", "9h") + object("batch/v1 CronJob nightly", "spec: {suspend: true}")),
	})
}

func TestStorage(t *testing.T) {
	claim := func(metadata ...string) string {
		return object("v1 PersistentVolumeClaim data", "spec: {storageClassName: fast}, status: {phase: Pending}", metadata...)
	}
	class := func(name, mode string) string {
		return object("storage.k8s.io/v1 StorageClass "+name, "provisioner: disk.test, volumeBindingMode: "+mode)
	}
	waiting := unschedulablePod("pod has unbound immediate PersistentVolumeClaims")
	run(t, map[string]example{
		"a class that does not exist":   expect(claim()+class("slow", "Immediate"), "error unbound-claim data", "StorageClass fast does not exist"),
		"a silent provisioner":          expect(claim()+class("fast", "Immediate"), "warning unbound-claim data", "provisioner disk.test"),
		"a waiting Pod makes it graver": expect(claim()+class("fast", "Immediate")+waiting, "error unbound-claim data", "affects [Pod ns/p]"),
		"waiting for a first consumer":  quiet(claim() + class("fast", "WaitForFirstConsumer")),
		"the same, told by an Event":    quiet(claim() + event("v1 PersistentVolumeClaim data", "WaitForFirstConsumer", "1m", "")),
		"the consumer came, and no volume": expect(
			claim("annotations: {volume.kubernetes.io/selected-node: n1}")+class("fast", "WaitForFirstConsumer"), "warning unbound-claim data"),
		"a class that was not collected":   expect(claim(), "info unbound-claim data", "not in the snapshot"),
		"a claim that is seconds old":      quiet(claim("creationTimestamp: @5s") + class("fast", "Immediate") + waiting),
		"a claim that nothing newer dates": expect(claim("creationTimestamp: @0s")+class("fast", "Immediate"), "warning unbound-claim data", "pass --now"),
		"a lost claim":                     expect(object("v1 PersistentVolumeClaim data", "status: {phase: Lost}"), "error unbound-claim data"),
		"a volume that failed":             expect(object("v1 PersistentVolume v", "status: {phase: Failed}"), "warning volume-failed v"),
	})
}

func TestNodesAndDeletions(t *testing.T) {
	dead := object("v1 Node n1", status("", "Ready Unknown NodeStatusUnknown 1h Kubelet stopped posting node status."))
	held := object("x.test/v1 Thing t", "", "deletionTimestamp: @1h, finalizers: [x.test/cleanup]")
	run(t, map[string]example{
		"a dead Node explains all of its Pods": expect(
			dead+pod("a apps/v1 DaemonSet agent", "Running", "", "Ready False Lost 1h")+object("v1 Pod b", podSpec, "deletionTimestamp: @50m")+
				object("apps/v1 DaemonSet agent", "status: {desiredNumberScheduled: 1, currentNumberScheduled: 1}"),
			"error node-not-ready n1", "affects [Pod ns/b DaemonSet ns/agent]", "systemctl status kubelet"),
		"a healthy Node has many conditions that are False": quiet(object("v1 Node n1", status("", "Ready True Up 9h", "DiskPressure False Fine 9h", "EtcdIsVoter True Member 9h"))),
		"a Node that is joining":                            quiet(object("v1 Node n1", status("", "Ready False KubeletNotReady 9s cni plugin not initialized"), "creationTimestamp: @9s")),
		"a finalizer that nobody removes":                   expect(held, "warning stuck-deletion t", "finalizer x.test/cleanup"),
		"a deletion that has just begun":                    quiet(object("x.test/v1 Thing t", "", "deletionTimestamp: @9s, finalizers: [x.test/cleanup]")),
		"a deletion that nothing newer dates":               expect(object("v1 Namespace ns", "", "deletionTimestamp: @0s"), "warning stuck-deletion ns", "may be stuck", "pass --now"),
		"a held object explains its Namespace":              expect(held+object("v1 Namespace ns", "", "deletionTimestamp: @1h"), "warning stuck-deletion t", "affects [Namespace ns]"),
		"a claim in use names its Pods": expect(
			object("v1 PersistentVolumeClaim data", "", "deletionTimestamp: @1h, finalizers: [kubernetes.io/pvc-protection]")+
				object("v1 Pod p", "spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]}"), "warning stuck-deletion data", "use the claim (p)"),
		"a load balancer that never came": expect(object("v1 Service s", "spec: {type: LoadBalancer}, status: {loadBalancer: {}}"), "warning load-balancer-pending s"),
	})
}

func TestAutoscalers(t *testing.T) {
	const head = "autoscaling/v2 HorizontalPodAutoscaler h"
	hpa := func(condition string) string {
		return object(head, "spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}, "+status("", condition))
	}
	const noServer = "the server could not find the requested resource"
	run(t, map[string]example{
		"no metrics server":               expect(hpa("ScalingActive False FailedGetResourceMetric 9s "+noServer), "warning hpa-no-metrics h", "Install metrics-server"),
		"new Pods have no metrics yet":    quiet(hpa("ScalingActive False FailedGetResourceMetric 30s no metrics returned")),
		"crashing Pods have none either":  expect(hpa("ScalingActive False FailedGetResourceMetric 1h no metrics returned")+crashing("p apps/v1 StatefulSet db"), "error crash-loop db"),
		"a target scaled to zero":         quiet(hpa("ScalingActive False ScalingDisabled 1h")),
		"a target that is not there":      expect(hpa("AbleToScale False FailedGetScale 1h"), "warning hpa-cannot-scale h"),
		"at its maximum":                  expect(hpa("ScalingLimited True TooManyReplicas 1h"), "info hpa-at-maximum h"),
		"Events betray one not collected": expect(event(head, "FailedGetResourceMetric", "1m", noServer), "warning hpa-no-metrics h"),
		"an old Event does not":           quiet(event(head, "FailedGetResourceMetric", "40m", noServer)),
		"nor one before metrics came":     quiet(event(head, "FailedGetResourceMetric", "3m", noServer) + event(head, "SuccessfulRescale", "1m", "cpu above target")),
	})
}

func TestConditions(t *testing.T) {
	thing := func(spec string, conditions ...string) string {
		return object("x.test/v1 Thing t", "spec: {"+spec+"}, "+status("", conditions...))
	}
	run(t, map[string]example{
		"a failure is an error":            expect(thing("", "Ready False SyncFailed 5s no such key"), "error not-ready t", "is not ready: no such key"),
		"another reason is a warning":      expect(thing("", "Ready False NoQuorum 1h"), "warning not-ready t"),
		"work in progress":                 quiet(thing("", "Ready False Creating 3m")),
		"work that never ends":             expect(thing("", "Ready False Creating 3h"), "warning not-ready t"),
		"readiness that is long unknown":   expect(thing("", "Ready Unknown Progressing 3h"), "warning not-ready t"),
		"readiness that is newly unknown":  quiet(thing("", "Ready Unknown Progressing 20m")),
		"a suspended object":               quiet(thing("suspend: true", "Ready False SyncFailed 1h")),
		"an object that was stopped":       quiet(thing("", "Ready False Stopped 1h")),
		"conditions of negative polarity":  quiet(thing("", "ErrorOccurred False Fine 1h", "Degraded False Fine 1h", "Stalled False Fine 1h", "DisruptionAllowed False Few 1h")),
		"the same, when they are true":     expect(thing("", "ErrorOccurred True GeneratorError 1h"), "error not-ready t"),
		"its own Pods explain a resource":  expect(thing("", "Ready False NoQuorum 1h")+crashing("p x.test/v1 Thing t"), "error crash-loop t"),
		"an old attempt of a ready object": quiet(thing("", "Ready True Fine 1h") + object("x.test/v1 Attempt a x.test/v1 Thing t", status("", "Ready False Failed 9h"))),
	})
}

func TestGitOps(t *testing.T) {
	kustomization := func(name, spec, ready string) string {
		return object("kustomize.toolkit.fluxcd.io/v1 Kustomization "+name, "spec: {"+spec+"}, "+status("inventory: {entries: [{id: ns_db_apps_StatefulSet}]}", "Ready False "+ready))
	}
	application := func(server, status string) string {
		return object("argoproj.io/v1alpha1 Application app", "spec: {destination: {server: '"+server+"'}}, status: {"+status+"}")
	}
	const here, degraded = "https://kubernetes.default.svc", "health: {status: Degraded}, resources: [{group: apps, kind: StatefulSet, namespace: ns, name: db}]"
	record := func(version, state string, metadata ...string) string {
		return object("v1 Secret r"+version, "", append(metadata, "labels: {owner: helm, name: web, version: '"+version+"', status: "+state+"}")...)
	}
	db := crashing("p apps/v1 StatefulSet db")
	run(t, map[string]example{
		"a build that fails": expect(kustomization("a", "path: ./apps", "BuildFailed 1m"), "error not-ready a", "under ./apps", "`flux reconcile kustomization a -n ns --with-source`"),
		"a broken source explains all that waits for it": expect(
			object("source.toolkit.fluxcd.io/v1 GitRepository git", status("", "Ready False GitOperationFailed 1h"))+
				kustomization("a", "sourceRef: {kind: GitRepository, name: git}", "ArtifactFailed 1h")+kustomization("b", "dependsOn: [{name: a}]", "DependencyNotReady 1h"),
			"error not-ready git", "affects [Kustomization ns/a Kustomization ns/b]"),
		"a circle of dependencies hides neither": expect(
			kustomization("a", "dependsOn: [{name: b}]", "DependencyNotReady 1h")+kustomization("b", "dependsOn: [{name: a}]", "DependencyNotReady 1h"),
			"warning not-ready a; warning not-ready b"),
		"a crash explains a health check":        expect(kustomization("a", "", "HealthCheckFailed 1m [StatefulSet/ns/db status: InProgress]")+db, "error crash-loop db"),
		"a sync that failed":                     expect(application(here, "operationState: {phase: Failed, message: denied}"), "error sync-failed app", "`argocd app sync app`"),
		"a source that does not render":          expect(application(here, "conditions: [{type: ComparisonError, message: no path}]"), "error sync-failed app", "cannot sync: no path"),
		"out of sync, with a warning":            quiet(application(here, "sync: {status: OutOfSync}, health: {status: Progressing}, conditions: [{type: OrphanedResourceWarning}]")),
		"a crash explains a degraded app":        expect(application(here, degraded)+db, "error crash-loop db", "affects [Application ns/app]"),
		"but not one that deploys elsewhere":     expect(application("https://other.test", degraded)+db, "error crash-loop db; warning app-degraded app"),
		"a Helm release whose last try failed":   expect(record("9", "deployed")+record("10", "failed"), "error release-failed web", "revision 10"),
		"a Helm release that has since deployed": quiet(record("9", "failed") + record("10", "deployed")),
		"a Helm upgrade that was interrupted":    expect(record("2", "pending-upgrade"), "error release-failed web", "`helm rollback web -n ns`"),
		"a Helm upgrade that is running":         quiet(record("2", "pending-upgrade", "creationTimestamp: @1m")),
	})
}
