package loader_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"kwhy.dev/kwhy/loader"
)

func TestEachLimitRefusesPastItsValueAndNamesItsFlag(t *testing.T) {
	object := manifest("Pod", "a")
	padded := object + strings.Repeat("#\n", 5000)
	deepYAML := object + "spec: " + strings.Repeat("[", 9) + strings.Repeat("]", 9) + "\n"
	deepJSON := list("v1 PodList", with(pod("a/a"), `"x": `+strings.Repeat("[", 9)+strings.Repeat("]", 9)))
	aliases := object + "a: &a [" + strings.Repeat("x,", 100) + "]\nb: [*a, *a, *a]\n"
	nested := files{"a.zip": files{"b.tar": files{"c.yaml": object}.tar(t)}.zip(t)}.tar(t)
	for name, c := range map[string]struct {
		content string
		limits  loader.Limits
		want    string
	}{
		"logs":                {files{"a.yaml": object, "b.log": padded}.zip(t), loader.Limits{UnpackedBytes: 8 << 10}, "x: it unpacks to more than 8KiB; raise --max-unpacked-size"},
		"a compressed file":   {gz(t, padded), loader.Limits{UnpackedBytes: 8 << 10}, "--max-unpacked-size"},
		"compressed entries":  {files{"a.yaml.gz": gz(t, padded), "b.yaml.gz": gz(t, padded)}.zip(t), loader.Limits{UnpackedBytes: 15000}, "--max-unpacked-size"},
		"entries":             {files{"a.yaml": object, "b": "", "c": ""}.tar(t), loader.Limits{Entries: 2}, "x: it has more than 2 entries; raise --max-entries"},
		"entries, all levels": {nested, loader.Limits{Entries: 2}, "--max-entries"},
		"a file":              {padded, loader.Limits{FileBytes: 1000}, "x: it needs more than 1000B of memory to read; raise --max-file-size"},
		"an entry":            {files{"a.yaml.gz": gz(t, padded)}.tar(t), loader.Limits{FileBytes: 5000}, "x/a.yaml.gz: it needs more"},
		"archives":            {nested, loader.Limits{ArchiveDepth: 2}, "x: a.zip: b.tar: archives are nested more than 2 deep; raise --max-archive-depth"},
		"compression":         {gz(t, gz(t, object)), loader.Limits{ArchiveDepth: 1}, "--max-archive-depth"},
		"YAML nesting":        {deepYAML, loader.Limits{DocumentDepth: 9}, "x: line 1: the document is nested more than 9 deep; raise --max-document-depth"},
		"JSON nesting":        {files{"cluster-resources/pods/a.json": deepJSON}.tar(t), loader.Limits{DocumentDepth: 9}, "pods/a.json: line 2: the document is nested"},
		"aliases":             {aliases, loader.Limits{AliasBytes: 1000}, "x: line 1: YAML aliases expand the document past 1000B; raise --max-alias-size"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := tryLoad(t, files{"x": c.content}, loader.Options{Limits: c.limits}, "x"); !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
			expectProblems(t, load(t, files{"x": c.content}, "x"))
		})
	}
}

func TestAnEntryIsRefusedByItsHeaderAlone(t *testing.T) {
	var out bytes.Buffer
	must(t, tar.NewWriter(&out).WriteHeader(&tar.Header{Name: "huge.log", Size: 60 << 30}))
	if _, err := tryLoad(t, files{"x": out.String()}, loader.Options{}, "x"); !strings.Contains(fmt.Sprint(err), "more than 50GiB") {
		t.Errorf("got %v", err)
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestAnEndlessPipeIsRefused(t *testing.T) {
	_, err := loader.Load(t.Context(), []string{"-"}, loader.Options{Stdin: endless{}, Limits: loader.Limits{FileBytes: 1 << 20}})
	if !strings.Contains(fmt.Sprint(err), "--max-file-size") {
		t.Errorf("got %v", err)
	}
}

func TestLogsCostNoMemory(t *testing.T) {
	log := strings.Repeat(`{"kind": "Event", "apiVersion": "audit.k8s.io/v1"}`+"\n", 200_000)
	dir := files{"x": gz(t, smallBundle.with(files{"app.log": log, "audit.json": log, "out.txt": log}).tar(t))}.write(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, err := loader.Load(t.Context(), []string{"x"}, loader.Options{Dir: dir})
	runtime.ReadMemStats(&after)
	must(t, err)
	expectObjects(t, s, smallBundleObjects...)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(len(log))/4 {
		t.Errorf("loading allocated %d bytes for logs of %d each", allocated, len(log))
	}
}

func TestALargeCompressedFileIsMeasuredAndThenRead(t *testing.T) {
	packed := gz(t, manifest("Pod", "a")+strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", 33<<10)+"---\n"+manifest("Pod", "b"))
	expectObjects(t, load(t, files{"x": packed}, "x"), "Pod default/a x:1", "Pod default/b x:33797")
	expectObjects(t, load(t, files{"x.yaml.gz": packed}), "Pod default/a x.yaml.gz:1", "Pod default/b x.yaml.gz:33797")
}
