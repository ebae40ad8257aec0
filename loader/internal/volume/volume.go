// Package volume gives one view of the files in a folder, an archive or a single file, and unpacks nothing to disk.
package volume

import (
	"context"
	"io"
	"path"
	"strings"

	"kwhy.dev/kwhy/loader/internal/limit"
)

// Volume is a set of files that can be read more than once.
type Volume interface {
	// Walk visits every entry, in the order that is cheapest. If it ends early on damage, its error is a *Damage.
	Walk(ctx context.Context, budget *Budget, visit func(Entry) error) error
	// Read visits the regular files with these paths, which a Walk has seen.
	Read(ctx context.Context, paths []string, visit func(path string, content io.Reader) error) error
}

// Entry is a file or a link.
type Entry struct {
	// Path is clean, slash-separated, and starts at the volume's root.
	Path string
	// Size is UnknownSize for a single file that is compressed.
	Size int64
	// Link is the Path that a link leads to.
	Link string
	// Ignored says why the entry cannot be used, if it cannot.
	Ignored string
	// Sole is set when the volume is not an archive but this one file.
	Sole bool
	// Open works only during the visit.
	Open func() (io.ReadCloser, error)
}

// UnknownSize is the size of content that has to be read to be measured.
const UnknownSize = -1

// Damage says that an archive could be read only in part.
type Damage struct{ Cause error }

func (d *Damage) Error() string { return d.Cause.Error() }

// Budget counts what one source has cost, over all the archives in it. It is for one goroutine.
type Budget struct {
	Limits   limit.Set
	unpacked int64
	entries  int
}

// Spend counts unpacked bytes.
func (b *Budget) Spend(bytes int64) error {
	if bytes < 0 || bytes > b.Limits.UnpackedBytes-b.unpacked {
		return b.Limits.Unpacked()
	}
	b.unpacked += bytes
	return nil
}

func (b *Budget) countEntry(size int64) error {
	if b.entries++; b.entries > b.Limits.Entries {
		return b.Limits.TooManyEntries()
	}
	return b.Spend(size)
}

const (
	leadsOutside     = "ignored: the path leads outside the archive"
	linkLeadsOutside = "ignored: the link leads outside the source"
)

// inside cleans a path that should lie below dir, and reports whether it stays below the root.
func inside(dir, name string) (string, bool) {
	// Some Windows tools write their own separator into archives.
	name = strings.ReplaceAll(name, `\`, "/")
	absolute := strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/"
	name = path.Join(dir, name)
	return name, !absolute && name != ".." && !strings.HasPrefix(name, "../")
}

func isVersionControl(name string) bool { return name == ".git" || name == ".hg" || name == ".svn" }

// meter counts the bytes of a stream, stops it when ctx is done, and remembers how it failed.
type meter struct {
	io.Reader
	ctx    context.Context
	read   int64
	limits limit.Set
	failed error
}

func (m *meter) Read(buffer []byte) (int, error) {
	if m.failed == nil {
		if m.failed = m.ctx.Err(); m.read > m.limits.UnpackedBytes {
			m.failed = m.limits.Unpacked()
		}
	}
	if m.failed != nil {
		return 0, m.failed
	}
	// Short reads keep cancellation prompt.
	n, err := m.Reader.Read(buffer[:min(len(buffer), 4<<20)])
	if m.read += int64(n); err != nil && err != io.EOF {
		m.failed = err
	}
	return n, err
}
