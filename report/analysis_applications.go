package report

import (
	"cmp"
	"maps"
	"slices"

	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/report/internal/layout"
)

// Text and Markdown list every workload up to mostWorkloadsListed. Past that, they count them and list the worst.
const (
	mostWorkloadsListed = 100
	mostUnwellListed    = 20
)

type appWorkload struct {
	app string
	result.Workload
}

func describeApplications(doc *layout.Doc, apps []result.Application) {
	var workloads []appWorkload
	for _, app := range apps {
		for _, workload := range app.Workloads {
			workloads = append(workloads, appWorkload{cmp.Or(app.Name, "-"), workload})
		}
	}
	if len(workloads) == 0 {
		return
	}
	doc.Heading("Applications")
	if len(workloads) > mostWorkloadsListed {
		summarizeWorkloads(doc, workloads)
		return
	}
	tables := map[string][][]layout.Text{}
	for _, w := range workloads {
		cells := []layout.Text{layout.Plain(w.app), layout.Plain(w.Ref.Kind + " " + w.Ref.Name), managedByText(w.Management), stateText(w.Workload)}
		tables[w.Ref.Namespace] = append(tables[w.Ref.Namespace], cells)
	}
	for _, namespace := range slices.Sorted(maps.Keys(tables)) {
		doc.Subheading("Namespace " + cmp.Or(namespace, "(none)"))
		doc.Table([]string{"App", "Workload", "Managed by", "State"}, tables[namespace])
	}
}

func summarizeWorkloads(doc *layout.Doc, workloads []appWorkload) {
	slices.SortStableFunc(workloads, func(a, b appWorkload) int { return cmp.Compare(a.Health.Rank(), b.Health.Rank()) })
	byManager := map[string][]appWorkload{}
	for _, w := range workloads {
		manager := managedByText(w.Management).String()
		byManager[manager] = append(byManager[manager], w)
	}
	var rows [][]layout.Text
	for _, manager := range slices.Sorted(maps.Keys(byManager)) {
		rows = append(rows, []layout.Text{layout.Plain(manager), layout.Plain(tallyText(byManager[manager], func(w appWorkload) result.Health { return w.Health }))})
	}
	doc.Table([]string{"Managed by", "Workloads"}, rows)

	unwell := slices.DeleteFunc(slices.Clone(workloads), func(w appWorkload) bool { return !isUnwell(w.Health) })
	shown, _ := pickVaried(unwell, mostUnwellListed, func(w appWorkload) int { return w.Health.Rank() }, func(w appWorkload) string { return w.app })
	rows = nil
	for _, w := range shown {
		rows = append(rows, []layout.Text{layout.Plain(w.app), layout.Plain(w.Ref.String()), managedByText(w.Management), stateText(w.Workload)})
	}
	doc.Table([]string{"App", "Workload", "Managed by", "State"}, rows)
	describeCut(doc, len(workloads)-len(shown), "workload", "")
}

func stateText(w result.Workload) layout.Text {
	if isUnwell(w.Health) || w.Status == "" && w.Health == result.Healthy {
		return layout.Join(": ", healthText(w.Health), layout.Plain(w.Status))
	}
	return layout.Toned(healthTone(w.Health), w.Status)
}

func managedByText(m result.Management) layout.Text {
	switch {
	case m.Reconciler != "":
		return layout.Join(" ", layout.Plain(string(m.Reconciler)), layout.Dim("("+string(m.Mode)+")"))
	case m.Mode == result.Unmanaged:
		return layout.Dim("nobody")
	}
	return layout.Dim("unknown")
}
