package loader

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"
	"testing/fstest"

	"kwhy.dev/kwhy/loader/internal/limit"
	"kwhy.dev/kwhy/loader/internal/volume"
)

// mount sets the FS. On disk it refuses every path and link that leads outside.
func (t *tree) mount(ctx context.Context, limits limit.Set) (release func(), err error) {
	if t.Disk == "" {
		t.FS = lazyFS(sync.OnceValues(func() (fs.FS, error) { return t.unpack(ctx, limits) }))
		return func() {}, nil
	}
	root, err := os.OpenRoot(t.Disk)
	if err != nil {
		return nil, volume.Cause(err)
	}
	t.FS = root.FS()
	return func() { _ = root.Close() }, nil
}

func (t *tree) unpack(ctx context.Context, limits limit.Set) (fs.FS, error) {
	files, room := fstest.MapFS{}, limits.FileBytes
	wanted := slices.DeleteFunc(slices.Clone(t.Files), func(name string) bool { return path.Ext(name) == ".log" })
	for _, file := range t.files {
		if _, found := slices.BinarySearch(wanted, file.Path); found {
			if room -= file.Size; room < 0 {
				return nil, limits.FileTooLarge()
			}
		}
	}
	return files, t.store.ReadFiles(ctx, wanted, func(name string, content io.Reader) error {
		data, err := io.ReadAll(content)
		files[name] = &fstest.MapFile{Data: data, Mode: 0o444}
		return err
	})
}

// lazyFS unpacks an archive into memory only if a renderer opens something in it.
type lazyFS func() (fs.FS, error)

func (l lazyFS) Open(name string) (fs.File, error) {
	files, err := l()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return files.Open(name)
}
