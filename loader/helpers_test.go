package loader_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mholt/archives"

	"kwhy.dev/kwhy/loader"
	"kwhy.dev/kwhy/loader/snapshot"
)

const shop = "../testdata/shop/"

// files maps paths to contents. A content that starts with "-> " makes a link.
type files map[string]string

func (f files) under(dir string) files {
	moved := files{}
	for name, content := range f {
		moved[dir+"/"+name] = content
	}
	return moved
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write puts the files into a new folder.
func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		onDisk := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(onDisk), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); !isLink {
			must(t, os.WriteFile(onDisk, []byte(content), 0o644))
		} else if err := os.Symlink(target, onDisk); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	return dir
}

func (f files) tar(t testing.TB) string {
	t.Helper()
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		addToTar(t, archive, name, f[name])
	}
	must(t, archive.Close())
	return out.String()
}

func addToTar(t testing.TB, archive *tar.Writer, name, content string) {
	t.Helper()
	if target, isLink := strings.CutPrefix(content, "-> "); isLink {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
		return
	}
	must(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
	_, err := io.WriteString(archive, content)
	must(t, err)
}

func (f files) zip(t testing.TB) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		content, isLink := strings.CutPrefix(f[name], "-> ")
		if isLink {
			header.SetMode(os.ModeSymlink | 0o777)
		}
		entry, err := archive.CreateHeader(header)
		must(t, err)
		_, err = io.WriteString(entry, content)
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func compress(t testing.TB, format archives.Compressor, content string) string {
	t.Helper()
	var out bytes.Buffer
	writer, err := format.OpenWriter(&out)
	must(t, err)
	_, err = io.WriteString(writer, content)
	must(t, err)
	must(t, writer.Close())
	return out.String()
}

func gz(t testing.TB, content string) string {
	t.Helper()
	return compress(t, archives.Gz{}, content)
}

// tryLoad writes the files, and loads the sources among them, or else the whole folder.
func tryLoad(t testing.TB, f files, options loader.Options, sources ...string) (*snapshot.Snapshot, error) {
	t.Helper()
	if options.Dir = f.write(t); len(sources) == 0 {
		sources = []string{"."}
	}
	return loader.Load(t.Context(), sources, options)
}

func load(t testing.TB, f files, sources ...string) *snapshot.Snapshot {
	t.Helper()
	s, err := tryLoad(t, f, loader.Options{}, sources...)
	must(t, err)
	return s
}

func loadStdin(t testing.TB, content string) *snapshot.Snapshot {
	t.Helper()
	s, err := loader.Load(t.Context(), []string{"-"}, loader.Options{Stdin: strings.NewReader(content)})
	must(t, err)
	return s
}

// manifest writes a declared object on three lines.
func manifest(kind, name string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s}\n", kind, name)
}

// live writes a captured object as JSON. Its type is "apiVersion Kind" or empty, its path "namespace/name" or a name.
func live(objectType, path string, labels ...string) string {
	head := ""
	if apiVersion, kind, ok := strings.Cut(objectType, " "); ok {
		head = fmt.Sprintf(`"apiVersion": %q, "kind": %q, `, apiVersion, kind)
	}
	metadata := fmt.Sprintf(`"name": %q`, path)
	if namespace, name, ok := strings.Cut(path, "/"); ok {
		metadata = fmt.Sprintf(`"name": %q, "namespace": %q`, name, namespace)
	}
	return fmt.Sprintf(`{%s"metadata": {%s, "uid": "uid-%s", "labels": {%s}}}`, head, metadata, path, strings.Join(labels, ", "))
}

// with adds fields to an object in JSON.
func with(object, fields string) string { return strings.TrimSuffix(object, "}") + ", " + fields + "}" }

func pod(path string) string {
	return with(live("v1 Pod", path), `"spec": {"containers": [{"name": "main"}, {"name": "side"}]}`)
}

// list writes a List whose first item is on line 2.
func list(listType string, items ...string) string {
	apiVersion, kind, _ := strings.Cut(listType, " ")
	return fmt.Sprintf("{\"kind\": %q, \"apiVersion\": %q, \"items\": [\n  %s\n]}\n", kind, apiVersion, strings.Join(items, ",\n  "))
}

func array(items ...string) string { return "[\n  " + strings.Join(items, ",\n  ") + "\n]" }

func expectLines(t testing.TB, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s differ (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

// expectObjects takes a "Kind namespace/name file:line" for each object.
func expectObjects(t testing.TB, s *snapshot.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, o := range s.Objects() {
		got = append(got, o.Ref.String()+" "+o.Origin.String())
	}
	expectLines(t, "objects", got, want)
}

// expectProblems takes a "file:line: message" for each problem.
func expectProblems(t testing.TB, s *snapshot.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, problem := range s.Problems {
		got = append(got, fmt.Sprintf("%s: %s", snapshot.Origin{File: problem.File, Line: problem.Line}, problem.Message))
	}
	expectLines(t, "problems", got, want)
}

// expectCoverage takes, for each kind, its namespaces or "*", then "!namespace" for each failure, and "?" if inferred.
func expectCoverage(t testing.TB, s *snapshot.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, coverage := range s.Coverage {
		words := append([]string{coverage.Kind}, coverage.Namespaces...)
		if coverage.Everywhere {
			words = append(words, "*")
		}
		for _, failure := range coverage.Failures {
			words = append(words, "!"+failure.Namespace)
		}
		if coverage.Inferred {
			words = append(words, "?")
		}
		got = append(got, strings.Join(words, " "))
	}
	expectLines(t, "coverage", got, want)
}

// expectSources takes a "name layout" for each source.
func expectSources(t testing.TB, s *snapshot.Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, source := range s.Sources {
		got = append(got, source.Name+" "+source.Layout)
	}
	expectLines(t, "sources", got, want)
}

// expectLogs reads every log of the first source. It takes a "namespace/pod/container[ previous]: text" for each.
func expectLogs(t testing.TB, s *snapshot.Snapshot, want ...string) {
	t.Helper()
	store := s.Sources[0].Store
	var got []string
	must(t, store.ReadLogs(t.Context(), store.Logs(), func(log snapshot.Log, content io.Reader) error {
		text, err := io.ReadAll(content)
		name := log.Namespace + "/" + log.Pod + "/" + log.Container
		if log.Previous {
			name += " previous"
		}
		got = append(got, name+": "+string(text))
		return err
	}))
	slices.Sort(got)
	expectLines(t, "logs", got, want)
}
