package main

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mholt/archives"
)

func TestAnArchiveKeepsTheBinaryExecutableAndHasNoBuildTime(t *testing.T) {
	for name, pack := range map[string]func(io.Writer, string, []file) error{"a.tar.gz": packTar, "a.zip": packZip} {
		var packed bytes.Buffer
		if err := pack(&packed, "kwhy-1", []file{{"kwhy", 0o755, []byte("binary")}}); err != nil {
			t.Fatal(err)
		}
		unpacked, err := archives.FileSystem(t.Context(), name, bytes.NewReader(packed.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		info, err := fs.Stat(unpacked, "kwhy-1/kwhy")
		if err != nil || info.Mode() != 0o755 || !info.ModTime().Equal(fileTime) || info.Size() != 6 {
			t.Errorf("%s: got %v, %v", name, info, err)
		}
	}
}

func TestLicencesAreThoseOfTheCodeThatIsUsed(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"a/LICENSE.md": {Data: []byte("top")}, "a/NOTICE": {Data: []byte("notice")}, "a/license.go": {Data: []byte("code")},
		"a/copied/COPYING": {Data: []byte("copied")}, "a/copied/used/x.go": {}, "a/unused/LICENSE": {Data: []byte("unused")}, "b/x.go": {},
	}); err != nil {
		t.Fatal(err)
	}
	modules := map[string]module{"a v1": {filepath.Join(dir, "a"), []string{filepath.Join(dir, "a/copied/used")}}}
	text, err := joinLicences(modules)
	for word, want := range map[string]bool{"\ntop\n": true, "\nnotice\n": true, "a v1: copied/COPYING": true, "\ncode\n": false, "unused": false} {
		if err != nil || strings.Contains(string(text), word) != want {
			t.Errorf("%q is there: want %v (%v)\n%s", word, want, err, text)
		}
	}
	modules["b v2"] = module{dir: filepath.Join(dir, "b")}
	if _, err := joinLicences(modules); err == nil || !strings.Contains(err.Error(), "b v2 has no licence") {
		t.Errorf("got %v", err)
	}
}

func TestPlatforms(t *testing.T) {
	if all, err := choosePlatforms([]string{"all"}); err != nil || len(all) != 6 {
		t.Errorf("got %v, %v", all, err)
	}
	if _, err := choosePlatforms([]string{"macos/arm64"}); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("got %v", err)
	}
}
