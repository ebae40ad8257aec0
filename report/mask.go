package report

import "kwhy.dev/kwhy/loader/snapshot"

// Redactor applies the redactors of Troubleshoot specs. It is safe for concurrent use.
type Redactor interface {
	// Text redacts text that stands in, or was taken from, the bundle file at path. An empty path means any file.
	Text(path, text string) string
	// Object redacts an object as it would be in its bundle file, and keeps it valid.
	Object(o *snapshot.Object, value snapshot.Value) snapshot.Value
}

// Masker hides secrets. A nil Masker works, with no knowledge of a snapshot. It is safe for concurrent use.
type Masker struct{} // PENDING

// NewMasker makes a masker that also knows the secret values in these snapshots. The redactor may be nil.
func NewMasker(redactor Redactor, snapshots ...*snapshot.Snapshot) *Masker { return &Masker{} } // PENDING

// object gives the whole object with its secrets hidden.
func (m *Masker) object(o *snapshot.Object) snapshot.Value { return o.Get() } // PENDING

// logText hides secrets in lines of a container's log.
func (m *Masker) logText(log snapshot.Log, text string) string { return text } // PENDING

// masked gives a deep copy of a result with every string and result.Value masked, and every nil list made empty.
func masked[T any](m *Masker, value T) T { return value } // PENDING
