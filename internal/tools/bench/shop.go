//go:build unix

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	appNamespaces = []string{"storefront", "billing", "platform", "ledger", "orders"}
	// managerFile matches the lists of objects that deploy to those namespaces from another.
	managerFile = regexp.MustCompile(`/(applications|applicationsets|kustomizations|gitrepositories|helmcharts)\.[a-z.]+/[a-z-]+\.json$`)
	dnsName     = regexp.MustCompile(`[a-zA-Z0-9.-]+`)
	uidStart    = regexp.MustCompile(`"[0-9a-f]{8}(-[0-9a-f]{4}-)`)
)

// scaledShop is the shop's bundle with numbered copies of its application namespaces, and of what deploys to them.
type scaledShop struct{ copies, logMegabytes int }

// stencil is a text with a \x00 for the number of the copy in each name, and a \x01 for it in each UID.
type stencil string

func newStencil(text string, names map[string]bool) stencil {
	text = dnsName.ReplaceAllStringFunc(text, func(word string) string {
		if name, _, _ := strings.Cut(word, "."); names[name] {
			return name + "-\x00" + word[len(name):]
		}
		return word
	})
	return stencil(uidStart.ReplaceAllString(text, "\"\x01$1"))
}

func (s stencil) fill(number int) string {
	return strings.NewReplacer("\x00", strconv.Itoa(number), "\x01", fmt.Sprintf("%08x", number)).Replace(string(s))
}

func (s scaledShop) write(w io.Writer) error {
	files, err := readBundle(shopBundle)
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, namespace := range appNamespaces {
		names[namespace] = true
	}
	for file, text := range files {
		if managerFile.MatchString(file) {
			for _, name := range gjson.Get(text, "#.metadata.name").Array() {
				names[name.Str] = true
			}
		}
	}
	compressed := gzip.NewWriter(w)
	archive := &archiveWriter{Writer: tar.NewWriter(compressed)}
	root := ""
	for _, file := range slices.Sorted(maps.Keys(files)) {
		root, _, _ = strings.Cut(file, "/")
		s.addWithCopies(archive, file, files[file], names)
	}
	log := busyLog()
	for i := range s.logMegabytes * 1e6 / len(log) {
		archive.add(fmt.Sprintf("%s/cluster-resources/pods/logs/orders/busy-%d/main.log", root, i), log)
	}
	return errors.Join(archive.err, archive.Close(), compressed.Close())
}

func (s scaledShop) addWithCopies(archive *archiveWriter, file, text string, names map[string]bool) {
	switch stem, isJSON := strings.CutSuffix(file, ".json"); {
	case managerFile.MatchString(file):
		archive.addJSON(file, s.grown(gjson.Parse(text), names))
	case strings.HasSuffix(file, "/cluster-resources/namespaces.json"):
		archive.addJSON(file, `{"kind":"NamespaceList","apiVersion":"v1","items":`+s.grown(gjson.Get(text, "items"), names)+"}")
	case isJSON && slices.Contains(appNamespaces, path.Base(stem)):
		archive.add(file, text)
		copied := newStencil(text, names)
		for number := range s.copies {
			archive.add(fmt.Sprintf("%s-%d.json", stem, number), copied.fill(number))
		}
	default:
		archive.add(file, text)
	}
}

// grown adds to a list the copies of its items that have one of the names.
func (s scaledShop) grown(list gjson.Result, names map[string]bool) string {
	var items []string
	for _, item := range list.Array() {
		items = append(items, item.Raw)
		if names[item.Get("metadata.name").Str] {
			copied := newStencil(item.Raw, names)
			for number := range s.copies {
				items = append(items, copied.fill(number))
			}
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}

func busyLog() string {
	var log strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for range 80000 {
		fmt.Fprintf(&log, "level=info request=%016x path=/orders/%d took=%dms\n", random.Uint64(), random.IntN(1e6), random.IntN(900))
	}
	return log.String()
}

func readBundle(name string) (map[string]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	files, archive := map[string]string{}, tar.NewReader(unpacked)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		if header.Typeflag == tar.TypeReg {
			files[header.Name] = string(text)
		}
	}
}

// archiveWriter keeps its first error.
type archiveWriter struct {
	*tar.Writer
	err error
}

func (a *archiveWriter) add(name, text string) {
	if a.err == nil {
		a.err = a.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o644})
	}
	if a.err == nil {
		_, a.err = io.WriteString(a, text)
	}
}

func (a *archiveWriter) addJSON(name, text string) {
	var indented bytes.Buffer
	a.err = errors.Join(a.err, json.Indent(&indented, []byte(text), "", "  "))
	a.add(name, indented.String())
}
