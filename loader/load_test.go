package loader_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kwhy.dev/kwhy/loader"
	"kwhy.dev/kwhy/loader/snapshot"
)

func TestFilesThatAreNoManifestsAreCountedAndAreNoProblem(t *testing.T) {
	others := files{
		"README.md":                "# x\n" + manifest("Pod", "example"),
		"values.yaml":              "kind: Deployment\nreplicas: {{ broken\n",
		"package.json":             `{"name": "x", "kind": "library", // comment` + "\n}",
		".github/workflows/ci.yml": "on: push\njobs: {kind: {}}\n",
		".kwhy.yaml":               "sources: [.]\n",
		"kubeconfig":               "apiVersion: v1\nkind: Config\nusers: []\n",
		"kind.yaml":                "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
		"skaffold.yaml":            "apiVersion: skaffold/v4\nkind: Config\nmetadata: {name: x}\n",
		"services.yaml":            "- name: web\n- metadata: {name: db}\n",
		"patch.json":               `[{"op": "add", "path": "/kind"}]`,
		"empty.yaml":               "# nothing\n---\n",
		"web.yaml.orig":            manifest("Pod", "old"),
		"._web.yaml":               "\x00\x05\x16\x07 kind",
		"archive.zip":              "not one",
	}
	s := load(t, others.with(files{"WEB.YML": manifest("Pod", "web"), "saved.txt": manifest("Pod", "saved"), "db.yaml.gz": gz(t, manifest("Pod", "db")), ".git/x.yaml": manifest("Pod", "git")}))
	expectObjects(t, s, "Pod default/db db.yaml.gz:1", "Pod default/saved saved.txt:1", "Pod default/web WEB.YML:1")
	expectProblems(t, s)
	if s.Sources[0].Skipped != len(others) {
		t.Errorf("%d files were passed over, want %d", s.Sources[0].Skipped, len(others))
	}
}

func TestEachFolderOfManifestsIsOneRender(t *testing.T) {
	all := files{"staging/a.yaml": manifest("Pod", "web"), "prod/a.yaml": manifest("Pod", "web"), "prod/b.yaml": manifest("Pod", "web")}
	for _, c := range []struct{ sources, renders string }{
		{".", "prod prod staging"},
		{"prod/a.yaml prod/b.yaml staging/a.yaml", "prod prod staging/a.yaml"},
		{"staging ./staging/ staging/a.yaml", "staging"},
	} {
		var renders []string
		byPath := map[string]*snapshot.Render{}
		for _, o := range load(t, all, strings.Fields(c.sources)...).Objects()[0].Copies() {
			if earlier := byPath[o.Render.Path]; earlier != nil && earlier != o.Render {
				t.Errorf("%s: there are two renders of %s", c.sources, o.Render.Path)
			}
			renders, byPath[o.Render.Path] = append(renders, o.Render.Path), o.Render
		}
		expectLines(t, "the renders of "+c.sources, renders, strings.Fields(c.renders))
	}
}

func TestRenderedOutputPointsBackToItsTemplate(t *testing.T) {
	text := "---\n# Source: web/templates/pod.yaml\n" + manifest("Pod", "a") + "---\n# Source: https://example.com/x\n" + manifest("Pod", "b")
	expectObjects(t, load(t, files{"out.yaml": text}), "Pod default/a out.yaml:3 (from web/templates/pod.yaml)", "Pod default/b out.yaml:8")
	expectObjects(t, loadStdin(t, text), "Pod default/a web/templates/pod.yaml", "Pod default/b stdin:8")
}

func TestNoAbsolutePathReachesAResult(t *testing.T) {
	dir := files{"app/a.yaml": manifest("Pod", "a")}.write(t)
	for source, want := range map[string]string{"app": "app/a.yaml", "app/a.yaml": "a.yaml"} {
		s, err := loader.Load(t.Context(), []string{filepath.Join(dir, source)}, loader.Options{Dir: t.TempDir()})
		must(t, err)
		expectObjects(t, s, "Pod default/a "+want+":1")
	}
	_, err := loader.Load(t.Context(), []string{filepath.Join(dir, "absent")}, loader.Options{Dir: dir})
	if !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "reading absent: ") || strings.Contains(err.Error(), dir) {
		t.Errorf("got %v", err)
	}
}

func TestNoObjectsIsAnErrorThatSaysWhatWasLookedFor(t *testing.T) {
	all := files{"notes.md": "x", "a.yaml": "apiVersion: v1\nkind: Pod\nmetadata: [\n"}
	_, err := tryLoad(t, all, loader.Options{})
	for _, want := range []string{"no objects in . (1 file passed over)", "a.yaml:3: invalid YAML", "Looked for a support bundle"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q lacks %q", err, want)
		}
	}
	if s, err := tryLoad(t, all, loader.Options{AllowEmpty: true}); err != nil || len(s.Problems) != 1 {
		t.Errorf("with AllowEmpty: %v", err)
	}
}

func TestAnUnreadableFileCostsOnlyItself(t *testing.T) {
	dir := files{"a.yaml": manifest("Pod", "a"), "b.yaml": manifest("Pod", "b")}.write(t)
	must(t, os.Chmod(filepath.Join(dir, "b.yaml"), 0))
	if _, err := os.ReadFile(filepath.Join(dir, "b.yaml")); err == nil {
		t.Skip("this user can read every file")
	}
	s, err := loader.Load(t.Context(), []string{"."}, loader.Options{Dir: dir})
	must(t, err)
	expectObjects(t, s, "Pod default/a a.yaml:1")
	expectProblems(t, s, "b.yaml: cannot be read in full: permission denied")
}

// renderFunc is a Renderer that takes one tree at a time.
type renderFunc func(tree loader.Tree, captured []*snapshot.Object, reader loader.Reader) loader.Rendered

func (f renderFunc) Render(_ context.Context, trees []loader.Tree, captured []*snapshot.Object, reader loader.Reader) (all []loader.Rendered, _ error) {
	for _, tree := range trees {
		all = append(all, f(tree, captured, reader))
	}
	return all, nil
}

func TestWhatARendererConsumesIsNotReadAgain(t *testing.T) {
	chart := files{
		"web/Chart.yaml": "name: web\n", "web/templates/pod.yaml": manifest("Pod", "{{ .Name }}"), "web/outside": "-> ../../outside",
		"web/charts/dependency.tgz": gz(t, files{"pod.yaml": manifest("Pod", "dependency")}.tar(t)), "plain.yaml": manifest("Pod", "plain"),
	}
	renderer := renderFunc(func(tree loader.Tree, captured []*snapshot.Object, reader loader.Reader) loader.Rendered {
		expectLines(t, "files", tree.Files, []string{"plain.yaml", "web/Chart.yaml", "web/charts/dependency.tgz", "web/templates/pod.yaml"})
		if _, err := fs.ReadFile(tree.FS, "web/outside"); err == nil || len(captured) != 3 || len(tree.Objects) != 1 {
			t.Errorf("reading outside: %v; %d captured and %d plain objects", err, len(captured), len(tree.Objects))
		}
		const template = "web/templates/pod.yaml"
		text, err := fs.ReadFile(tree.FS, template)
		must(t, err)
		objects, _ := reader.Read(tree.Prefix+template, []byte(strings.ReplaceAll(string(text), "{{ .Name }}", "rendered")))
		return loader.Rendered{Objects: objects, Consumed: map[string]bool{template: true}}
	})
	for _, source := range []files{chart.under("x"), {"x": chart.tar(t)}} {
		s, err := tryLoad(t, source.with(files{"bundle": smallBundle.tar(t), "outside": "text"}), loader.Options{Renderer: renderer}, "x", "bundle")
		must(t, err)
		expectObjects(t, s, append(smallBundleObjects, "Pod default/plain x/plain.yaml:1", "Pod default/rendered x/web/templates/pod.yaml:1")...)
		expectProblems(t, s, "x/web/outside: ignored: the link leads outside the source")
	}
}

func TestAKustomizationFileMeansItsFolder(t *testing.T) {
	all := files{"app/kustomization.yaml": "resources: [patch.yaml]\n", "app/patch.yaml": manifest("Pod", "half")}
	s, err := tryLoad(t, all, loader.Options{AllowEmpty: true}, "app/kustomization.yaml")
	must(t, err)
	expectSources(t, s, "app manifests")
	expectObjects(t, s)
	expectProblems(t, s, "app/kustomization.yaml: not rendered: no renderer was given")
}

func TestProgressNamesTheSourceAndItsSize(t *testing.T) {
	var first loader.Progress
	_, err := tryLoad(t, files{"a.yaml": manifest("Pod", "a")}, loader.Options{Progress: func(progress loader.Progress) {
		if first.Source == "" {
			first = progress
		}
	}}, "a.yaml")
	if must(t, err); first.Source != "a.yaml" || first.Total != int64(len(manifest("Pod", "a"))) {
		t.Errorf("got %+v", first)
	}
}

func TestCancellingEndsALoad(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	for _, source := range []string{"-", shop + "bundle.tar.gz", shop + "get-all.yaml.gz", shop + "git"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := loader.Load(ctx, []string{source}, loader.Options{Stdin: silent, Progress: func(loader.Progress) { cancel() }})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	many := files{}
	for i := range 5000 {
		many[fmt.Sprintf("%d/%d.yaml", i/20, i)] = manifest("Pod", fmt.Sprint("p", i))
	}
	for name, source := range map[string]string{"bundle": shop + "bundle.tar.gz", "list": shop + "get-all.yaml.gz", "manifests": many.write(b)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := loader.Load(b.Context(), []string{source}, loader.Options{})
				must(b, err)
			}
		})
	}
}
