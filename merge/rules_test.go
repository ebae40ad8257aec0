package merge_test

import (
	"testing"

	"kwhy.dev/kwhy/merge"
)

type ruleCase struct {
	name     string
	in, want []string
}

// checkRules merges each item from a file of its own, and expects no conflict.
func checkRules(t *testing.T, list string, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var texts []string
			for _, item := range c.in {
				texts = append(texts, listOf(list, item))
			}
			m := mergeTexts(t, texts...)
			if c.want == nil {
				c.want = c.in
			}
			m.expectItems(t, list, c.want...)
			expectEqual(t, nil, m.Conflicts)
			expectEqual(t, nil, m.problemTexts())
		})
	}
}

func TestCollectorsAreDeduplicatedByMeaning(t *testing.T) {
	checkRules(t, "collectors", []ruleCase{
		{"the order of a set makes no difference",
			[]string{"registryImages: {images: [b, a]}", "registryImages: {images: [a, b]}"}, []string{"registryImages: {images: [a, b]}"}},
		{"the spelling of a selector makes no difference",
			[]string{"exec: {selector: ['b==2', a=1]}", "exec: {selector: ['a=1,b=2']}"}, []string{"exec: {selector: ['b==2', a=1]}"}},
		{"every spelling of false is the default",
			[]string{"clusterInfo: {exclude: false}", "clusterInfo: {exclude: 'false'}", "clusterInfo: {exclude: ''}", "clusterInfo: {}"}, []string{"clusterInfo: {}"}},
		{"true is true in quotes too",
			[]string{"helm: {exclude: 'true', collectValues: 'true'}", "helm: {exclude: yes, collectValues: true}"}, []string{"helm: {exclude: true, collectValues: true}"}},
		{"a spelt-out default makes no difference",
			[]string{"run: {name: a, image: i}", "run: {name: a, image: i, namespace: default, imagePullPolicy: IfNotPresent}"},
			[]string{"run: {name: a, image: i, namespace: default, imagePullPolicy: IfNotPresent}"}},
		{"equal durations are equal", []string{"exec: {timeout: 1m}", "exec: {timeout: 60s}"}, []string{"exec: {timeout: 60s}"}},
		{"a collectorName that names no file makes no difference",
			[]string{"clusterInfo: {collectorName: b}", "clusterInfo: {collectorName: a}"}, []string{"clusterInfo: {collectorName: a}"}},
		{"the default collectorName makes no difference",
			[]string{"redis: {uri: u}", "redis: {uri: u, collectorName: redis}"}, []string{"redis: {uri: u, collectorName: redis}"}},
		{"a collectorName that names a file does", []string{"redis: {uri: u, collectorName: a}", "redis: {uri: u, collectorName: b}"}, nil},
		{"commands in other Pods do not collide", []string{"exec: {selector: [a], command: [ls]}", "exec: {selector: [b], command: [ps]}"}, nil},
		{"an excluded collector collides with nothing", []string{"data: {name: a, data: x1}", "data: {name: a, data: x2, exclude: true}"}, nil},
		{"another tool's template is left as it is", []string{"helm: {exclude: 'repl{{ NoHelm }}'}", "helm: {}"}, nil},
	})
	checkRules(t, "hostCollectors", []ruleCase{
		{"host collectors follow the same rules",
			[]string{"cpu: {}", "cpu: {collectorName: cpu}", "dns: {hostnames: [b, a]}", "dns: {hostnames: [a, b]}"},
			[]string{"cpu: {collectorName: cpu}", "dns: {hostnames: [a, b]}"}},
	})
	checkRules(t, "afterCollection", []ruleCase{
		{"so do uploads", []string{"callback: {uri: u, method: POST}", "callback: {method: POST, uri: u}"}, []string{"callback: {uri: u, method: POST}"}},
	})
}

func TestAnalyzersAreDeduplicatedByMeaning(t *testing.T) {
	const fail, pass = "{fail: {when: '< 1'}}", "{pass: {message: ok}}"
	checkRules(t, "analyzers", []ruleCase{
		{"namespaces are a set, and strict has a default",
			[]string{"clusterPodStatuses: {namespaces: [b, a], strict: false}", "clusterPodStatuses: {namespaces: [a, b]}"},
			[]string{"clusterPodStatuses: {namespaces: [a, b]}"}},
		{"the order of outcomes matters", []string{"jobStatus: {outcomes: [" + fail + "," + pass + "]}", "jobStatus: {outcomes: [" + pass + "," + fail + "]}"}, nil},
		{"another checkName is another result", []string{"velero: {checkName: a}", "velero: {checkName: b}"}, nil},
		{"a condition is text, however it is written",
			[]string{"textAnalyze: {outcomes: [{pass: {when: true}}]}", "textAnalyze: {outcomes: [{pass: {when: 'true'}}]}"},
			[]string{"textAnalyze: {outcomes: [{pass: {when: 'true'}}]}"}},
	})
	m := mergeTexts(t, listOf("hostAnalyzers", "memory: {}", "cpu: {}"), specOf("HostPreflight", "analyzers:\n- cpu: {}"))
	expectEqual(t, []string{"a.yaml:7", "b.yaml:6"}, m.HostAnalyzers[1].Origins)
	if m.HostAnalyzers[1].Value.CPU == nil {
		t.Error("the entry does not set its type")
	}
}

func TestClusterResourcesBecomeOneCollector(t *testing.T) {
	const a, b, all = "clusterResources: {namespaces: [a]}", "clusterResources: {namespaces: [b]}", "clusterResources: {}"
	const excluded = "clusterResources: {namespaces: [x], exclude: true}"
	checkRules(t, "collectors", []ruleCase{
		{"with the union of the namespaces", []string{b, a}, []string{"clusterResources: {namespaces: [a, b]}"}},
		{"no namespaces means all", []string{a, all}, []string{all}},
		{"an empty list means all", []string{a, "clusterResources: {namespaces: []}"}, []string{all}},
		{"an empty name means all", []string{a, "clusterResources: {namespaces: ['']}"}, []string{all}},
		{"an excluded first entry switches nothing off", []string{excluded, a}, []string{a}},
		{"an excluded later entry adds nothing", []string{a, excluded, "clusterResources: {exclude: 'true'}"}, []string{a}},
		{"one stays if all are excluded", []string{excluded, "clusterResources: {exclude: true}"}, []string{"clusterResources: {exclude: true}"}},
		{"ignoreRBAC counts from any entry", []string{all, "clusterResources: {ignoreRBAC: true}"}, []string{"clusterResources: {ignoreRBAC: true}"}},
	})
}

func TestCollectorsOfOneObjectAreMergedWhereTheyWriteOneFile(t *testing.T) {
	checkRules(t, "collectors", []ruleCase{
		{"a ConfigMap's settings add up",
			[]string{"configMap: {name: a, key: k, includeValue: true}", "configMap: {name: a, key: k, includeAllData: true}"},
			[]string{"configMap: {name: a, key: k, includeValue: true, includeAllData: true}"}},
		{"other keys are other files", []string{"secret: {name: a, key: k}", "secret: {name: a, key: l}", "secret: {name: a}"}, nil},
		{"all of a Secret's data goes to the file without a key",
			[]string{"secret: {name: a}", "secret: {name: a, key: k, includeAllData: true}", "secret: {name: a, key: k}"},
			[]string{"secret: {name: a, includeAllData: true}", "secret: {name: a, key: k}"}},
		{"a selector names an object too",
			[]string{"configMap: {selector: [a, b]}", "configMap: {selector: [b, a], includeAllData: true}"}, []string{"configMap: {selector: [a, b], includeAllData: true}"}},
		{"namespaces keep them apart", []string{"secret: {name: a, namespace: x}", "secret: {name: a, namespace: z, includeAllData: true}"}, nil},
		{"an excluded one exposes nothing", []string{"secret: {name: a, key: k}", "secret: {name: a, key: k, includeValue: true, exclude: true}"}, nil},
	})
}

func TestLogsAreCollectedOnceWithTheWiderLimits(t *testing.T) {
	checkRules(t, "collectors", []ruleCase{
		{"more lines and bytes win",
			[]string{"logs: {limits: {maxLines: 10, maxBytes: 9000000}}", "logs: {limits: {maxLines: 500}}"}, []string{"logs: {limits: {maxLines: 500, maxBytes: 9000000}}"}},
		{"the longer age wins",
			[]string{"logs: {limits: {maxAge: 90m, maxLines: 9}}", "logs: {limits: {maxAge: 2h, maxLines: 5}}"}, []string{"logs: {limits: {maxAge: 2h, maxLines: 9}}"}},
		{"the earlier time wins",
			[]string{"logs: {limits: {sinceTime: '2026-02-01T00:00:00Z'}}", "logs: {limits: {sinceTime: 2026-01-01T00:00:00Z}}"},
			[]string{"logs: {limits: {sinceTime: '2026-01-01T00:00:00Z'}}"}},
		{"no limits are 10,000 lines", []string{"logs: {limits: {maxLines: 100}}", "logs: {}", "logs: {limits: {maxLines: 10000}}"}, []string{"logs: {}"}},
		{"no limits have no bound on bytes", []string{"logs: {limits: {maxLines: 20000}}", "logs: {}"}, []string{"logs: {limits: {maxLines: 20000, maxBytes: 1099511627776}}"}},
		{"containers add up", []string{"logs: {containerNames: [b]}", "logs: {containerNames: [a], timestamps: true}"}, []string{"logs: {containerNames: [a, b], timestamps: true}"}},
		{"no containers means all", []string{"logs: {containerNames: [b]}", "logs: {}"}, []string{"logs: {}"}},
		{"a wider selector covers a narrower one",
			[]string{"logs: {name: l, namespace: a, selector: [app=x, tier=db], limits: {maxLines: 50}}", "logs: {name: l, selector: [app=x], limits: {maxLines: 5}}"},
			[]string{"logs: {name: l, selector: [app=x], limits: {maxLines: 50}}"}},
		{"a named collector covers one without a name", []string{"logs: {selector: [a]}", "logs: {name: l, selector: [a]}"}, []string{"logs: {name: l, selector: [a]}"}},
		{"other Pods keep their own limits", []string{"logs: {selector: [a], limits: {maxLines: 5}}", "logs: {selector: [b]}"}, nil},
		{"names that analyzers read stay, and neither cuts the other's file short",
			[]string{"logs: {name: a, limits: {maxLines: 50}}", "logs: {name: b, limits: {maxLines: 5}}"},
			[]string{"logs: {name: a, limits: {maxLines: 50}}", "logs: {name: b, limits: {maxLines: 50}}"}},
		{"the narrower collector writes last, so the wider one need not grow",
			[]string{"logs: {name: db, selector: [db], limits: {maxLines: 50}}", "logs: {name: all, limits: {maxLines: 5}}"},
			[]string{"logs: {name: all, limits: {maxLines: 5}}", "logs: {name: db, selector: [db], limits: {maxLines: 50}}"}},
	})
	t.Run("lines against age keeps the age, and says so", func(t *testing.T) {
		m := mergeTexts(t, listOf("collectors", "logs: {limits: {maxLines: 5}}", "logs: {limits: {maxAge: 1h}}"))
		m.expectItems(t, "collectors", "logs: {limits: {maxAge: 1h}}")
		expectText(t, m.out.Notices, "a.yaml:6 and a.yaml:7", "maxAge is kept")
	})
}

func TestOfTwoPodsWithOneNameTheFirstIsKept(t *testing.T) {
	const first = "runPod: {name: probe, podSpec: {containers: [{name: c, args: [a, b]}]}}"
	m := mergeTexts(t, listOf("collectors", first), listOf("collectors", first, "runPod: {name: probe, podSpec: {containers: [{name: c, args: [b, a]}]}}"))
	m.expectItems(t, "collectors", first)
	expectEqual(t, []merge.Conflict{{
		Message: `runPod "probe" at a.yaml:6 and the one at b.yaml:7 have the same name and different content; the first is kept`,
		Origins: []string{"a.yaml:6", "b.yaml:7"},
	}}, m.Conflicts)

	checkRules(t, "collectors", []ruleCase{
		{"Pods without a name go by their collectorName", []string{"runPod: {collectorName: a}", "runPod: {collectorName: b}"}, nil},
	})
}

func TestOtherCollectorsThatWriteOnePathConflictAndBothStay(t *testing.T) {
	for _, c := range []struct{ list, first, second, path string }{
		{"collectors", "http: {get: {url: a}}", "http: {collectorName: result, get: {url: b}}", "result.json"},
		{"collectors", "data: {name: d/e, data: a}", "data: {name: d, collectorName: e, data: b}", "d/e"},
		{"collectors", "http: {get: {url: a}}", "data: {name: result.json, data: b}", "result.json"},
		{"collectors", "postgres: {uri: a}", "postgres: {uri: b}", "postgres/postgres.json"},
		{"collectors", "helm: {namespace: a}", "helm: {namespace: a, collectValues: true}", "helm/a.json"},
		{"collectors", "exec: {name: e, command: [ls]}", "exec: {name: e, command: [ps]}", "-stdout.txt"},
		{"collectors", "copyFromHost: {name: h, hostPath: /a}", "copyFromHost: {name: h, hostPath: /b}", "h/*"},
		{"collectors", "runDaemonSet: {name: d}", "runDaemonSet: {name: d, namespace: x}", "d/*.log"},
		{"collectors", "runPod: {name: p}", "run: {name: p}", "p/p.json"},
		{"collectors", "certificates: {secrets: [{name: a}]}", "certificates: {secrets: [{name: b}]}", "certificates/certificates.json"},
		{"hostCollectors", "run: {command: ls}", "run: {command: ps}", "host-collectors/run-host/run-host.txt"},
		{"hostCollectors", "diskUsage: {path: /a}", "diskUsage: {path: /b}", "host-collectors/diskUsage/diskUsage.json"},
	} {
		t.Run(c.second, func(t *testing.T) {
			m := mergeTexts(t, listOf(c.list, c.first), listOf(c.list, c.second))
			m.expectItems(t, c.list, c.first, c.second)
			expectText(t, m.Conflicts, "a.yaml:6", "b.yaml:6", c.path)
		})
	}
}

func TestRedactorsAreDeduplicatedAndOrdered(t *testing.T) {
	const passwords = `{removals: {regex: [{redactor: '(password=)(?P<mask>\w+)'}]}}`
	checkRules(t, "redactors", []ruleCase{
		{"names and the order of sets make no difference",
			[]string{"{name: b, fileSelector: {files: [f, g]}, removals: {values: [v, w]}}", "{fileSelector: {file: g, files: [f]}, removals: {values: [w, v]}}"},
			[]string{"{name: b, fileSelector: {files: [f, g]}, removals: {values: [v, w]}}"}},
		{"one for all files does not narrow to some", []string{"{fileSelector: {file: f}, removals: {values: [v]}}", "{removals: {values: [v]}}"}, nil},
		{"a value goes after one that holds it",
			[]string{"{removals: {values: [key]}}", "{removals: {values: [key-12]}}"}, []string{"{removals: {values: [key-12]}}", "{removals: {values: [key]}}"}},
		{"not where their files differ",
			[]string{"{fileSelector: {file: a/*}, removals: {values: [key]}}", "{fileSelector: {file: b/*}, removals: {values: [key-12]}}"}, nil},
		{"a value goes after an expression that looks for it", []string{"{removals: {values: [pass]}}", passwords}, []string{passwords, "{removals: {values: [pass]}}"}},
		{"a path, which rewrites JSON, goes after expressions", []string{"{removals: {yamlPath: [a.b]}}", passwords}, []string{passwords, "{removals: {yamlPath: [a.b]}}"}},
		{"redactors that must each go first are split",
			[]string{"{removals: {values: [ab, cde]}}", "{removals: {values: [abx, cd]}}"},
			[]string{"{removals: {values: [cde]}}", "{removals: {values: [abx]}}", "{removals: {values: [ab]}}", "{removals: {values: [cd]}}"}},
	})
	t.Run("where no order is safe, that is a conflict that quotes neither", func(t *testing.T) {
		m := mergeTexts(t, listOf("redactors", "{removals: {values: [hunter]}}", `{removals: {regex: [{redactor: '(hunter)(?P<mask>\d*)'}]}}`))
		expectEqual(t, 2, len(m.Redactors))
		expectText(t, m.Conflicts, "a.yaml:6", "a.yaml:7")
		expectNoText(t, m.Conflicts, "hunter")
	})
}
