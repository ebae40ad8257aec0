package main

import (
	"encoding/json"
	"runtime/debug"
	"strings"
	"testing"
)

func TestEveryCommandHasExamplesWhoseFlagsExist(t *testing.T) {
	for queue := newRootCommand().Commands(); len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		cmd := queue[0]
		if cmd.Runnable() && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			expectKnownFlags(t, line)
		}
	}
}

// expectKnownFlags checks the command and flags of each kwhy in a shell line.
func expectKnownFlags(t *testing.T, line string) {
	t.Helper()
	for _, stage := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("|#;", r) }) {
		words := strings.Fields(stage)
		if len(words) < 2 || words[0] != "kwhy" || words[1] == "help" || words[1] == "completion" {
			continue
		}
		cmd := commandOf(t, words[1:])
		for _, word := range words {
			if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "help" {
				if name, _, _ = strings.Cut(name, "="); cmd.Flags().Lookup(name) == nil {
					t.Errorf("%s has no flag --%s: %s", cmd.CommandPath(), name, line)
				}
			}
		}
	}
}

func TestHelpKeepsSharedFlagsOutOfTheWay(t *testing.T) {
	help := kwhy(t, "analyze", "--help").expect(t, exitDone, "--fail-on level", "--spec spec", "kwhy help flags")
	if strings.Contains(help.stdout, "--max-entries") {
		t.Errorf("the help lists the limits:\n%s", help.stdout)
	}
	kwhy(t, "help", "flags").expect(t, exitDone, "Flags on limits:", "--max-entries", "--kube-version")
}

func TestAMistypedWordSuggestsTheNearest(t *testing.T) {
	for line, want := range map[string]string{
		"analyse":                                "analyze",
		"explian":                                "explain",
		"specs lsit":                             `"list"`,
		"analyze --formt x":                      "--format",
		"explain deploymnt web -f " + shopBundle: `"deployment"`,
		"explain deploy importr -f " + shopBundle: `"importer"`,
	} {
		got := kwhy(t, strings.Fields(line)...).expect(t, exitNoAnswer)
		if _, hint, _ := strings.Cut(got.stderr, "id you mean"); !strings.Contains(hint, want) {
			t.Errorf("%s: %s", line, got.stderr)
		}
	}
}

func TestCompletionComesFromTheSnapshot(t *testing.T) {
	t.Setenv("KWHY_FILE", shopBundle)
	for line, want := range map[string]string{
		"explain deplo":              "deployments",
		"explain deploy impo":        "importer",
		"tree deploy/impo":           "deploy/importer",
		"get -n billing deploy impo": "",
		"logs orders-db-0":           "orders-db-0",
		"get pods -n ord":            "orders",
		"explain -f - deplo":         "",
		"explain -f absent deplo":    "",
	} {
		got := kwhy(t, append([]string{"__complete"}, strings.Fields(line)...)...).expect(t, exitDone)
		if words, _, _ := strings.Cut(got.stdout, ":4\n"); strings.TrimSpace(words) != want {
			t.Errorf("%s: got %q, want %q", line, got.stdout, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		kwhy(t, "completion", shell).expect(t, exitDone, "__complete")
	}
}

func TestCompletionOffersNothingThatAShellWouldEvaluate(t *testing.T) {
	workAmong(t, map[string]string{"a.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: 'a$(b)'}}\n---\n{apiVersion: v1, kind: Pod, metadata: {name: ab}}"})
	if got := kwhy(t, "__complete", "get", "-f", "a.yaml", "pods", "a"); got.stdout != "ab\n:4\n" {
		t.Errorf("got %q", got.stdout)
	}
}

func TestVersion(t *testing.T) {
	info := &debug.BuildInfo{
		Main: debug.Module{Version: "v1.2.0"}, Deps: []*debug.Module{{Path: "helm.sh/helm/v3", Version: "v3.1.0"}},
		Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}},
	}
	if got := describeBuild(info).String(); !strings.HasPrefix(got, "kwhy v1.2.0\n  Commit         abc\n") || !strings.HasSuffix(got, "Helm           v3.1.0\n") {
		t.Errorf("got %q", got)
	}
	version = "v9.0.0"
	defer func() { version = "" }()
	var stamped build
	if err := json.Unmarshal([]byte(kwhy(t, "version", "-o", "json").expect(t, exitDone).stdout), &stamped); err != nil || stamped.Version != version {
		t.Errorf("got %+v, %v", stamped, err)
	}
	kwhy(t, "--version").expect(t, exitDone, "kwhy v9.0.0\n")
}
