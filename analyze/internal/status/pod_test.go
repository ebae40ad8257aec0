package status

import "testing"

const (
	podSpec  = "spec: {nodeName: n1, containers: [{name: main, image: 'web:1', resources: {requests: {cpu: 4}, limits: {memory: 64Mi}}}]}, "
	backOff  = "state: {waiting: {reason: CrashLoopBackOff}}, restartCount: 9, "
	creating = "state: {waiting: {reason: ContainerCreating}}"
)

// pod writes a Pod with one container status.
func pod(head, phase, container string, conditions ...string) string {
	return object("v1 Pod "+head, podSpec+status("phase: "+phase+", containerStatuses: [{name: main, "+container+"}]", conditions...))
}

func lastRun(fields string) string { return "lastState: {terminated: {" + fields + "}}" }

func crashing(head string) string { return pod(head, "Running", backOff+lastRun("exitCode: 1")) }

func TestCrashes(t *testing.T) {
	const running = "ready: true, state: {running: {}}, "
	run(t, map[string]example{
		"three Pods killed for memory are one finding on their workload": expect(
			pod("a apps/v1 StatefulSet db", "Running", backOff+lastRun("reason: OOMKilled, exitCode: 137"))+crashing("b apps/v1 StatefulSet db")+crashing("c apps/v1 StatefulSet db"),
			"error crash-loop db", "3 Pods of StatefulSet ns/db are in a crash loop", "above 64Mi", "Pod b: container main restarted 9 times", "also affected: c"),
		"a crash points at the previous log":          expect(crashing("p"), "error crash-loop p", "`kubectl logs p -n ns -c main --previous`"),
		"a missing command is named":                  expect(pod("p", "Running", backOff+lastRun("exitCode: 127")), "error crash-loop p", "command was not found"),
		"a clean exit is told from a crash":           expect(pod("p", "Running", backOff+lastRun("exitCode: 0")), "error crash-loop p", "run it as a Job"),
		"a loop is caught at the moment of the crash": expect(pod("p", "Running", "restartCount: 4, state: {terminated: {exitCode: 2}}"), "error crash-loop p"),
		"a loop is caught between two crashes": expect(
			pod("p", "Running", "restartCount: 6, state: {running: {}}, "+lastRun("exitCode: 1, startedAt: @90s, finishedAt: @80s")), "error crash-loop p"),
		"an init container can loop": expect(
			object("v1 Pod p", "status: {phase: Pending, initContainerStatuses: [{name: setup, "+backOff+"}]}"), "error crash-loop p", "init container setup"),
		"a failing liveness probe is named as the cause": expect(
			crashing("p")+event("v1 Pod p", "Killing", "1m", "Container main failed liveness probe, will be restarted"), "error crash-loop p", "because a probe fails"),
		"a leak that strikes every few hours is a warning": expect(
			pod("p", "Running", running+"restartCount: 8, "+lastRun("reason: OOMKilled, startedAt: @5h, finishedAt: @20m")), "warning crash-loop p"),
		"one recent kill for memory is no loop": expect(
			pod("p", "Running", running+"restartCount: 1, "+lastRun("reason: OOMKilled, finishedAt: @20m")), "warning oom-killed p"),
		"restarts long ago are no fault": quiet(pod("p", "Running", running+"restartCount: 40, "+lastRun("reason: OOMKilled, startedAt: @9h, finishedAt: @9h"))),
		"reboots of the Node are no loop": quiet(
			pod("p", "Running", running+"restartCount: 5, "+lastRun("reason: Unknown, exitCode: 255, startedAt: @4m, finishedAt: @2m"))),
		"a recovery that nothing dates is not called recent": quiet(
			pod("p", "Running", running+"restartCount: 5, "+lastRun("exitCode: 1, startedAt: @40s, finishedAt: @30s"), "Ready True Up 0s")),
		"an init container that succeeded after retries is no fault": quiet(
			object("v1 Pod p", "status: {phase: Running, initContainerStatuses: [{name: setup, restartCount: 5, state: {terminated: {exitCode: 0}}}]}")),
	})
}

func TestPodsThatDoNotStart(t *testing.T) {
	pull := func(message string) string {
		return pod("p", "Pending", "state: {waiting: {reason: ImagePullBackOff}}") + event("v1 Pod p", "Failed", "1m", `Failed to pull image "web:1": `+message)
	}
	young := object("v1 Pod p", podSpec+"status: {phase: Pending, containerStatuses: [{name: main, "+creating+"}]}", "creationTimestamp: @8s")
	run(t, map[string]example{
		"a wrong tag":           expect(pull("not found"), "error image-pull p", "web:1", "correct the name or tag"),
		"a private registry":    expect(pull("401 Unauthorized"), "error image-pull p", "valid imagePullSecret"),
		"an unreachable mirror": expect(pull("dial tcp: no such host"), "error image-pull p", "cannot reach the registry"),
		"a missing key": expect(
			pod("p", "Pending", `state: {waiting: {reason: CreateContainerConfigError, message: "couldn't find key a in Secret ns/s"}}`), "error container-config p", "Add the key"),
		"a missing Secret counts at once": expect(young+event("v1 Pod p", "FailedMount", "1s", `secret "tls" not found`), "error volume-mount p", "Create the Secret"),
		"the specific Event beats the kubelet's summary": expect(
			pod("p", "Pending", creating)+event("v1 Pod p", "FailedAttachVolume", "9m", "Multi-Attach error")+event("v1 Pod p", "FailedMount", "1m", "Unable to attach or mount volumes"),
			"error volume-mount p", "attached to another Node"),
		"a sandbox without a network": expect(pod("p", "Pending", creating)+event("v1 Pod p", "FailedCreatePodSandBox", "1m", "no IP"), "error pod-stuck p", "network plugin"),
		"a Pod that no scheduler takes": expect(
			object("v1 Pod p", "spec: {schedulerName: batch}, status: {phase: Pending}"), "error pod-stuck p", "scheduler named batch"),
		"an init container that never ends": expect(
			object("v1 Pod p", podSpec+"status: {phase: Pending, initContainerStatuses: [{name: wait, state: {running: {startedAt: @2h}}}]}"), "warning pod-stuck p", "init container wait"),
		"a Pod that is seconds old is no fault":        quiet(young),
		"a first hiccup of a mount is no fault":        quiet(young + event("v1 Pod p", "FailedMount", "1s", "failed to sync configmap cache")),
		"a mount that has since succeeded is no fault": quiet(young + event("v1 Pod p", "FailedMount", "5s", `secret "tls" not found`) + event("v1 Pod p", "Pulling", "1s", "")),
	})
}

func TestUnreadyAndDeadPods(t *testing.T) {
	unready := func(age string) string { return pod("p", "Running", "state: {running: {}}", "Ready False Probes "+age) }
	evicted := func(head, age string) string {
		return object("v1 Pod "+head, podSpec+status("phase: Failed, reason: Evicted, message: 'low on resource: memory'", "DisruptionTarget True Kubelet "+age))
	}
	recovered := object("apps/v1 ReplicaSet r", "spec: {replicas: 1}, status: {replicas: 1, readyReplicas: 1}")
	run(t, map[string]example{
		"a probe that has long failed":     expect(unready("30m"), "error pod-not-ready p", "probes of container main"),
		"a Pod that is warming up":         quiet(unready("20s")),
		"a Pod within its startup probe":   quiet(object("v1 Pod p", "spec: {containers: [{startupProbe: {failureThreshold: 180}}]}, "+status("phase: Running", "Ready False Probes 20m"))),
		"a Pod that completed":             quiet(object("v1 Pod p", status("phase: Succeeded", "Ready False PodCompleted 2h"))),
		"a Pod that is shutting down":      quiet(object("v1 Pod p", status("phase: Running", "Ready False Probes 2h"), "deletionTimestamp: @10s")),
		"a recent eviction":                expect(evicted("p apps/v1 ReplicaSet r", "1h")+recovered, "warning evicted r", "Set memory requests"),
		"an old eviction is only litter":   expect(evicted("p apps/v1 ReplicaSet r", "72h")+recovered, "info evicted r"),
		"a bare Pod that failed":           expect(pod("p", "Failed", "state: {terminated: {exitCode: 3}}"), "warning pod-failed p", "exited with code 3"),
		"pressure explains an eviction":    expect(evicted("p", "1h")+object("v1 Node n1", status("", "MemoryPressure True Low 2h")), "warning node-pressure n1", "affects [Pod ns/p]"),
		"pressure does not explain probes": expect(unready("30m")+object("v1 Node n1", status("", "DiskPressure True Low 2h")), "error pod-not-ready p; warning node-pressure n1"),
	})
}

func unschedulablePod(reasons string) string {
	return object("v1 Pod p", "spec: {containers: [{resources: {requests: {cpu: 4}}}], volumes: [{persistentVolumeClaim: {claimName: data}}]}, "+
		status("phase: Pending", "PodScheduled False Unschedulable 1m 0/3 nodes are available: "+reasons+". preemption: not helpful"))
}

func TestScheduling(t *testing.T) {
	node := func(cpu string) string { return object("v1 Node n1", "status: {allocatable: {cpu: '"+cpu+"'}}") }
	run(t, map[string]example{
		"a request larger than any Node": expect(unschedulablePod("3 Insufficient cpu")+node("2"), "error unschedulable p", "requests 4 cpu, and no Node offers more than 2"),
		"a full cluster":                 expect(unschedulablePod("3 Insufficient cpu")+node("8"), "error unschedulable p", "no suitable Node has free"),
		"an absurd quantity is no hang":  expect(unschedulablePod("3 Insufficient cpu")+node("1e999999999"), "error unschedulable p"),
		"a selector beats a taint":       expect(unschedulablePod("1 node(s) had untolerated taint, 2 did not match node selector"), "error unschedulable p", "Label a Node"),
		"a Node on its way":              expect(unschedulablePod("3 Insufficient cpu")+event("v1 Pod p", "TriggeredScaleUp", "30s", ""), "info unschedulable p"),
		"a gate is on purpose":           quiet(object("v1 Pod p", status("phase: Pending", "PodScheduled False SchedulingGated 2h"))),
	})
}
