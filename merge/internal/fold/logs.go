package fold

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replicatedhq/troubleshoot/pkg/apis/troubleshoot/v1beta2"
)

// logs merges log collectors. A container's log goes to one path whatever the collector, and the collector's name
// only makes a link to it. So collectors of the same Pods become one, unless their links differ: analyzers read
// through those. Then both stay, and the one that writes last has the wider limits.
type logs struct{}

// logCollector is an item with what it selects worked out.
type logCollector struct {
	*item
	v1beta2.Logs
	terms []string
}

func (logs) merge(items []*item, log *Log) []*item {
	items = foldBy(items, func(it *item) string {
		return fmt.Sprintf("%q %q %q", it.Text("name"), it.Text("namespace"), requirements(it.Strings("selector")))
	}, func(kept, other *item) {
		merged, more := logCollectorOf(kept), logCollectorOf(other)
		merged.Selector, merged.CollectorName = merged.terms, firstName(merged.CollectorName, more.CollectorName)
		if len(merged.ContainerNames) == 0 || len(more.ContainerNames) == 0 {
			merged.ContainerNames = nil
		} else {
			merged.ContainerNames = sortedSet(slices.Concat(merged.ContainerNames, more.ContainerNames))
		}
		merged.widen(more, log)
		kept.absorb(other, "merged with %s, for the same Pods, keeping the wider limits")
	})
	if len(items) > maxCompared {
		log.Notices = append(log.Notices, "there are too many logs collectors to check which cover others; only those of the same Pods are merged")
		return items
	}
	collectors := make([]*logCollector, len(items))
	for i, it := range items {
		collectors[i] = logCollectorOf(it)
	}
	return settleOverwrites(dropCovered(collectors, log), log)
}

func logCollectorOf(it *item) *logCollector {
	c := &logCollector{item: it, Logs: *it.Value.(*v1beta2.Logs)}
	c.terms, it.Value = requirements(c.Selector), &c.Logs
	return c
}

// covers reports whether c collects every log that other does.
func (c *logCollector) covers(other *logCollector) bool {
	return c != other && (c.Namespace == "" || c.Namespace == other.Namespace) && isSubset(c.terms, other.terms) &&
		(len(c.ContainerNames) == 0 || len(other.ContainerNames) > 0 && isSubset(other.ContainerNames, c.ContainerNames))
}

// replaces reports whether other's links are not missed either.
func (c *logCollector) replaces(other *logCollector) bool {
	return (c.Name == other.Name || other.Name == "") && c.covers(other)
}

func isSubset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(text string) bool { return !slices.Contains(whole, text) })
}

// dropCovered folds each collector into all that replace it and are not themselves replaced.
func dropCovered(collectors []*logCollector, log *Log) []*logCollector {
	var kept, replaced []*logCollector
	for _, c := range collectors {
		if slices.ContainsFunc(collectors, func(other *logCollector) bool { return other.replaces(c) }) {
			replaced = append(replaced, c)
		} else {
			kept = append(kept, c)
		}
	}
	for _, c := range kept {
		for _, other := range replaced {
			if c.replaces(other) {
				c.widen(other, log)
				c.absorb(other.item, "also collects the Pods of %s, keeping the wider limits")
			}
		}
	}
	return kept
}

// settleOverwrites puts each collector after those that cover it, and gives it limits at least as wide.
func settleOverwrites(collectors []*logCollector, log *Log) []*item {
	coveredBy := map[*logCollector]int{}
	for _, c := range collectors {
		for _, other := range collectors {
			if !other.covers(c) {
				continue
			}
			if !c.covers(other) {
				coveredBy[c]++
			}
			if c.widen(other, log) {
				c.Notes = append(c.Notes, "took the wider limits of "+other.Origins[0]+", whose files it overwrites; both stay, because analyzers read logs by name")
			}
		}
	}
	slices.SortStableFunc(collectors, func(a, b *logCollector) int {
		return cmp.Or(cmp.Compare(coveredBy[a], coveredBy[b]), cmp.Compare(a.position, b.position))
	})
	items := make([]*item, len(collectors))
	for i, c := range collectors {
		items[i] = c.item
	}
	reorder(items)
	return items
}

// widen makes c collect at least as much of each log as other does, and reports whether that changed it.
func (c *logCollector) widen(other *logCollector, log *Log) bool {
	own, more := reachOf(c.Limits), reachOf(other.Limits)
	if own.measure != more.measure {
		log.Notices = append(log.Notices, fmt.Sprintf(
			"the logs collectors at %s and %s limit the same Pods by %s and by %s, of which neither is always wider; %s is kept",
			c.Origins[0], other.Origins[0], own.measure, more.measure, max(own.measure, more.measure)))
	}
	wider := own.join(more)
	changed := wider != own || other.Timestamps && !c.Timestamps
	c.Limits, c.Timestamps = wider.limits(), c.Timestamps || other.Timestamps
	return changed
}
