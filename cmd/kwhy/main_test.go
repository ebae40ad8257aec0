package main

import (
	"strings"
	"testing"
)

const (
	shopBundle = "../../testdata/shop/bundle.tar.gz"
	shopEdited = "../../testdata/shop/bundle-edited.tar.gz"
	shopGetAll = "../../testdata/shop/get-all.yaml.gz"
	shopDump   = "../../testdata/shop/cluster-info-dump.tar.gz"
	shopGit    = "../../testdata/shop/git"
)

// outcome is what one run of the command gave.
type outcome struct {
	stdout, stderr string
	code           int
}

// kwhy runs the command in process.
func kwhy(t *testing.T, args ...string) outcome {
	t.Helper()
	return kwhyWithInput(t, "", args...)
}

func kwhyWithInput(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), code}
}

// expect checks the exit code, and that stdout or stderr holds each text.
func (o outcome) expect(t *testing.T, code int, texts ...string) outcome {
	t.Helper()
	if o.code != code {
		t.Fatalf("exit code %d, want %d\nstdout: %s\nstderr: %s", o.code, code, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			t.Errorf("the output lacks %q\nstdout: %s\nstderr: %s", text, o.stdout, o.stderr)
		}
	}
	return o
}
