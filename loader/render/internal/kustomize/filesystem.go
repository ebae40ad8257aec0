package kustomize

import (
	"errors"
	"path"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kwhy.dev/kwhy/loader/render/internal/files"
)

var errUnsupported = errors.New("kustomize may only read files")

// fileSystem shows a View to kustomize, with some files replaced or added in memory.
type fileSystem struct {
	view     *files.View
	inMemory map[string][]byte
}

func clean(name string) string { return path.Clean(filepath.ToSlash(name)) }

func (f fileSystem) ReadFile(name string) ([]byte, error) {
	if text, ok := f.inMemory[clean(name)]; ok {
		return text, nil
	}
	return f.view.ReadFile(clean(name))
}

func (f fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = clean(name)
	if _, ok := f.inMemory[name]; !ok {
		var err error
		if name, err = f.view.Resolve(name); err != nil {
			return "", "", err
		}
		if f.view.IsDir(name) {
			return filesys.ConfirmedDir(filepath.FromSlash(name)), "", nil
		}
	}
	return filesys.ConfirmedDir(filepath.FromSlash(path.Dir(name))), path.Base(name), nil
}

func (f fileSystem) IsDir(name string) bool { return f.view.IsDir(clean(name)) }

func (f fileSystem) Exists(name string) bool {
	_, _, err := f.CleanedAbs(name)
	return err == nil
}

// A build calls none of the rest.

func (fileSystem) Create(string) (filesys.File, error)  { return nil, errUnsupported }
func (fileSystem) Open(string) (filesys.File, error)    { return nil, errUnsupported }
func (fileSystem) Mkdir(string) error                   { return errUnsupported }
func (fileSystem) MkdirAll(string) error                { return errUnsupported }
func (fileSystem) RemoveAll(string) error               { return errUnsupported }
func (fileSystem) WriteFile(string, []byte) error       { return errUnsupported }
func (fileSystem) ReadDir(string) ([]string, error)     { return nil, errUnsupported }
func (fileSystem) Glob(string) ([]string, error)        { return nil, errUnsupported }
func (fileSystem) Walk(string, filepath.WalkFunc) error { return errUnsupported }
