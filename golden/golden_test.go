package golden_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"kwhy.dev/kwhy/golden"
)

// These are kwhy's own end-to-end cases.
func TestCases(t *testing.T) { golden.Run(t, "testdata/cases") }

// recorder keeps the failures of a test, instead of failing.
type recorder struct {
	testing.TB
	failures string
}

func (r *recorder) Error(args ...any)                 { r.failures += fmt.Sprintln(args...) }
func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }
func (r *recorder) FailNow()                          { runtime.Goexit() }

func (r *recorder) Fatal(args ...any) {
	r.Error(args...)
	r.FailNow()
}

func failuresOf(t *testing.T, dir string, update bool) string {
	before := flag.Lookup("update").Value.String()
	if err := flag.Set("update", fmt.Sprint(update)); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = flag.Set("update", before) }()
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		golden.Case(r, dir)
	}()
	<-done
	return r.failures
}

func TestACaseFailsUntilItsFilesAreWhatItGives(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(update bool, want ...string) {
		t.Helper()
		got := failuresOf(t, dir, update)
		if len(want) == 0 && got != "" {
			t.Errorf("failed with: %s", got)
		}
		for _, text := range want {
			if !strings.Contains(got, text) {
				t.Errorf("the failures lack %q: %s", text, got)
			}
		}
	}
	const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {level: %s}\n"
	write(".kwhy.yaml", "")
	write("a.yaml", fmt.Sprintf(manifest, "info"))
	expect(false, "fixture not found")
	expect(true)
	expect(false)
	write("a.yaml", fmt.Sprintf(manifest, "debug"))
	write("old.txt.golden", "")
	expect(false, "objects.yaml.golden", "-  level: info\n+  level: debug", "old.txt.golden is no longer recorded")
	expect(true)
	expect(false)
}
