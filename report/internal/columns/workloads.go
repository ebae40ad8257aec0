package columns

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"kwhy.dev/kwhy/loader/snapshot"
)

// withTemplate ends the columns of a workload. Not every kind shows its selector.
func withTemplate(selector Cell, first ...Column) []Column {
	containers := func(key string) Cell {
		return of(func(o *snapshot.Object) string {
			_, spec := o.PodTemplate()
			return strings.Join(pluck(spec.Get("containers"), key), ",")
		})
	}
	columns := append(first, age, wide("CONTAINERS", containers("name")), wide("IMAGES", containers("image")))
	if selector != nil {
		columns = append(columns, wide("SELECTOR", selector))
	}
	return columns
}

func jobStatus(o *snapshot.Object) string {
	for _, condition := range []string{"Complete", "Failed", "Suspended", "FailureTarget", "SuccessCriteriaMet"} {
		if condition == "Suspended" && o.Get("metadata", "deletionTimestamp").Exists() {
			return "Terminating"
		}
		if o.Condition(condition).Get("status").True() {
			return condition
		}
	}
	return "Running"
}

func jobCompletions(o *snapshot.Object) string {
	completions, parallelism := o.Get("spec", "completions"), o.Get("spec", "parallelism").IntOr(1)
	if !completions.Exists() && parallelism > 1 {
		return fmt.Sprintf("1 of %d", parallelism)
	}
	return cmp.Or(completions.Str(), "1")
}

func jobDuration(o *snapshot.Object, now time.Time) string {
	start := o.Get("status", "startTime").Time()
	if start.IsZero() {
		return ""
	}
	return elapsed(start, cmp.Or(o.Get("status", "completionTime").Time(), now))
}

func suspended(o *snapshot.Object) string {
	if o.Get("spec", "suspend").True() {
		return "True"
	}
	return "False"
}

func lastSchedule(o *snapshot.Object, now time.Time) string {
	if last := o.Get("status", "lastScheduleTime").Time(); !last.IsZero() {
		return elapsed(last, now)
	}
	return none
}

func controller(o *snapshot.Object) string {
	for owner := range o.Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").True() {
			group, _ := snapshot.SplitAPIVersion(owner.Get("apiVersion").Str())
			return strings.ToLower(snapshot.GroupKind{Group: group, Kind: owner.Get("kind").Str()}.String()) + "/" + owner.Get("name").Str()
		}
	}
	return none
}

// scalingTargets gives "current/target" for each metric of an autoscaler, in version 1 or 2 of its API.
func scalingTargets(o *snapshot.Object) string {
	amount := func(value snapshot.Value, key string) string {
		if !value.Get(key).Exists() {
			return unknown
		}
		if strings.Contains(key, "Utilization") {
			return value.Get(key).Str() + "%"
		}
		return value.Get(key).Str()
	}
	if o.Get("spec", "targetCPUUtilizationPercentage").Exists() {
		return "cpu: " + amount(o.Get("status"), "currentCPUUtilizationPercentage") + "/" + amount(o.Get("spec"), "targetCPUUtilizationPercentage")
	}
	var targets []string
	for metric := range o.Get("spec", "metrics").Items() {
		for source, wanted := range metric.Fields() {
			if source == "type" {
				continue
			}
			key := "value"
			for _, candidate := range []string{"averageUtilization", "averageValue"} {
				if wanted.Get("target", candidate).Exists() {
					key = candidate
				}
			}
			text := amount(o.Get("status", "currentMetrics").Index(len(targets)).Get(source, "current"), key) + "/" + amount(wanted.Get("target"), key)
			if name := wanted.Get("name").Str(); name != "" {
				text = name + ": " + text
			}
			targets = append(targets, text)
		}
	}
	return cmp.Or(strings.Join(targets, ", "), none)
}

func nodeColumns() []Column {
	address := func(addressType string) Cell {
		return of(func(o *snapshot.Object) string {
			for address := range o.Get("status", "addresses").Items() {
				if address.Get("type").Str() == addressType {
					return address.Get("address").Str()
				}
			}
			return none
		})
	}
	return []Column{
		column("STATUS", live(of(nodeStatus))), column("ROLES", of(nodeRoles)), age, column("VERSION", field("status.nodeInfo.kubeletVersion", "")),
		wide("INTERNAL-IP", address("InternalIP")), wide("EXTERNAL-IP", address("ExternalIP")), wide("OS-IMAGE", field("status.nodeInfo.osImage", unknown)),
		wide("KERNEL-VERSION", field("status.nodeInfo.kernelVersion", unknown)), wide("CONTAINER-RUNTIME", field("status.nodeInfo.containerRuntimeVersion", unknown)),
	}
}

func nodeStatus(o *snapshot.Object) string {
	status := "Unknown"
	if ready := o.Condition("Ready").Get("status"); ready.True() {
		status = "Ready"
	} else if ready.Exists() {
		status = "NotReady"
	}
	if o.Get("spec", "unschedulable").True() {
		status += ",SchedulingDisabled"
	}
	return status
}

func nodeRoles(o *snapshot.Object) string {
	var roles []string
	for _, pair := range pairsIn(o.Get("metadata", "labels")) {
		key, value, _ := strings.Cut(pair, "=")
		if role, ok := strings.CutPrefix(key, "node-role.kubernetes.io/"); ok {
			roles = append(roles, role)
		} else if key == "kubernetes.io/role" && o.Get("metadata", "labels", "node-role.kubernetes.io/"+value).JSON() == "" {
			roles = append(roles, value)
		}
	}
	return orNone(roles)
}

// firstOf reads a field that the two Event APIs name differently.
func firstOf(o *snapshot.Object, paths ...string) snapshot.Value {
	for _, path := range paths {
		if value := at(o, path); !value.IsEmpty() {
			return value
		}
	}
	return snapshot.Value{}
}

// LastSeen gives the time at which an Event last happened.
func LastSeen(o *snapshot.Object) time.Time {
	return firstOf(o, "series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime", "firstTimestamp", "metadata.creationTimestamp").Time()
}

func eventColumns() []Column {
	text := func(fallback string, paths ...string) Cell {
		return of(func(o *snapshot.Object) string {
			return cmp.Or(strings.TrimSpace(firstOf(o, paths...).Str()), fallback)
		})
	}
	return []Column{
		column("LAST SEEN", func(o *snapshot.Object, now time.Time) string { return elapsed(LastSeen(o), now) }),
		column("TYPE", field("type", "")), column("REASON", field("reason", "")),
		column("OBJECT", of(func(o *snapshot.Object) string {
			subject := firstOf(o, "involvedObject", "regarding")
			return strings.ToLower(subject.Get("kind").Str()) + "/" + subject.Get("name").Str()
		})),
		wide("SUBOBJECT", text("", "involvedObject.fieldPath", "regarding.fieldPath")),
		wide("SOURCE", text("", "source.component", "reportingComponent", "reportingController")),
		column("MESSAGE", text("", "message", "note")),
		wide("FIRST SEEN", func(o *snapshot.Object, now time.Time) string {
			return elapsed(firstOf(o, "firstTimestamp", "deprecatedFirstTimestamp", "eventTime").Time(), now)
		}),
		wide("COUNT", text("1", "series.count", "count", "deprecatedCount")), wide("NAME", field("metadata.name", "")),
	}
}
