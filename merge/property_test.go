package merge_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/replicatedhq/troubleshoot/pkg/apis/troubleshoot/v1beta2"
	"github.com/replicatedhq/troubleshoot/pkg/redact"
)

// generator makes specs from few enough choices that their entries often overlap.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) subset(choices ...string) string {
	g.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return "[" + strings.Join(choices[:g.IntN(min(len(choices), 3)+1)], ", ") + "]"
}

func (g generator) collector() string {
	common := g.pick("", "", "", "", "exclude: false, ", "exclude: 'true', ") + g.pick("", "", "collectorName: p, ", "collectorName: q, ")
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("clusterResources: {%snamespaces: %s, ignoreRBAC: %s}", common, g.subset("a", "b", "c"), g.pick("true", "false"))
	case 1, 2:
		return fmt.Sprintf("%s: {%s%s, key: %s, includeValue: %s, includeAllData: %s}", g.pick("secret", "configMap"), common,
			g.pick("name: a", "selector: [s, t]", "selector: [t, s]"), g.pick("''", "k"), g.pick("true", "false"), g.pick("'true'", "false"))
	case 3:
		return g.pick("clusterInfo: {"+common+"}", "runPod: {name: p}", "runPod: {name: p, namespace: default}", "runPod: {name: p, timeout: 1s}", "redis: {"+common+"uri: u}")
	}
	return fmt.Sprintf("logs: {%sname: %s, namespace: %s, selector: %s, containerNames: %s, timestamps: %s, limits: %s}", common,
		g.pick("''", "l", "m"), g.pick("''", "a"), g.subset("s=1", "t"), g.subset("c", "d"), g.pick("true", "false", "false"),
		g.pick("null", "{}", "{maxLines: 5}", "{maxLines: 20000, maxBytes: 7}", "{maxAge: 1h}", "{maxAge: 60m, maxLines: 3}", "{maxAge: 2h}", "{sinceTime: '2026-01-01T00:00:00Z'}"))
}

func (g generator) analyzer() string {
	return fmt.Sprintf("clusterPodStatuses: {namespaces: %s, strict: %s}", g.subset("a", "b"), g.pick("true", "'true'", "false", "null"))
}

func (g generator) redactor() string {
	return fmt.Sprintf("{name: %s, fileSelector: %s, removals: {values: %s, regex: %s}}", g.pick("''", "r", "s"),
		g.pick("{}", "{}", "{file: app/*}", "{files: [app/*]}", "{files: [db/log, app/log]}"),
		g.subset("key", "key-one", "one", "pin", "pin-two", "code"), g.pick("[]", "[]", `[{redactor: '(code=)(?P<mask>\d+)'}]`, `[{redactor: '(?P<mask>two)'}]`))
}

func (g generator) items(most int, item func() string) []string {
	items := make([]string, 1+g.IntN(most))
	for i := range items {
		items[i] = item()
	}
	return items
}

func (g generator) specs() []string {
	var specs []string
	for range 2 + g.IntN(3) {
		specs = append(specs, listOf("collectors", g.items(4, g.collector)...), listOf("analyzers", g.items(2, g.analyzer)...), listOf("redactors", g.items(2, g.redactor)...))
	}
	return specs
}

func forSeeds(t *testing.T, seeds uint64, check func(g generator)) {
	t.Helper()
	for seed := range seeds {
		if check(generator{rand.New(rand.NewPCG(seed, 5))}); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func TestMergingIsIdempotent(t *testing.T) {
	forSeeds(t, 150, func(g generator) {
		specs := g.specs()
		once := string(mergeStream(t, specs...).out.YAML)
		expectEqual(t, once, string(mergeStream(t, once).out.YAML))
		expectEqual(t, once, string(mergeStream(t, once, once).out.YAML))
		expectEqual(t, once, string(mergeStream(t, slices.Concat(specs, specs)...).out.YAML))
	})
}

func TestWithoutConflictsTheOrderOfSourcesChangesNothingButOrder(t *testing.T) {
	compared := 0
	forSeeds(t, 150, func(g generator) {
		specs := g.specs()
		first := mergeStream(t, specs...)
		g.Shuffle(len(specs), func(i, j int) { specs[i], specs[j] = specs[j], specs[i] })
		second := mergeStream(t, specs...)
		expectEqual(t, len(first.Conflicts) == 0, len(second.Conflicts) == 0)
		if len(first.Conflicts) > 0 {
			return
		}
		compared++
		for _, list := range []string{"collectors", "analyzers", "redactors"} {
			expectEqual(t, slices.Sorted(slices.Values(first.items(t, list))), slices.Sorted(slices.Values(second.items(t, list))))
		}
	})
	if compared < 100 {
		t.Errorf("only %d cases were free of conflicts", compared)
	}
}

func TestMergedRedactorsNeverMaskLessThanAnyOfThemDid(t *testing.T) {
	t.Cleanup(redact.ResetRedactionList)
	lines := []string{"key-one", "pin-two", "code=4711", "key one", "pin two"}
	apply := func(path string, redactors ...*v1beta2.Redact) []string {
		reader, err := redact.Redact(strings.NewReader(strings.Join(lines, "\n")), path, redactors)
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(reader)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.ReplaceAll(string(text), redact.MASK_TEXT, ""), "\n")
	}
	forSeeds(t, 120, func(g generator) {
		input := listOf("redactors", append(g.items(4, g.redactor), "{removals: {values: [key]}}")...)
		m := mergeStream(t, input)
		expectEqual(t, nil, m.Conflicts)
		for _, path := range []string{"app/log", "other"} {
			together := apply(path, loadUpstream(t, m.out.YAML).RedactorsV1Beta2[0].Spec.Redactors...)
			for _, redactor := range loadUpstream(t, []byte(input)).RedactorsV1Beta2[0].Spec.Redactors {
				for i, alone := range apply(path, redactor)[:len(lines)] {
					if !isSubsequence(together[i], alone) {
						t.Errorf("in %s, %q is left as %q, but one redactor left only %q\n%s\n%s", path, lines[i], together[i], alone, input, m.out.YAML)
					}
				}
			}
		}
	})
}

func isSubsequence(part, whole string) bool {
	for _, r := range part {
		var found bool
		if _, whole, found = strings.Cut(whole, string(r)); !found {
			return false
		}
	}
	return true
}
