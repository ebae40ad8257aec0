package scan

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"kwhy.dev/kwhy/loader/internal/layout"
	"kwhy.dev/kwhy/loader/internal/limit"
	"kwhy.dev/kwhy/loader/internal/manifest"
	"kwhy.dev/kwhy/loader/internal/volume"
	"kwhy.dev/kwhy/loader/snapshot"
)

const (
	// largeFile is the size from which a file's start must show that it holds objects. Logs are named .json too.
	largeFile = 8 << 20
	headSize  = 4 << 10
	// largestUnmeasured is how much of a file of unknown size is kept before the rest is only measured. That way an
	// endless file is refused in little memory, and a huge one is read again into a buffer that fits.
	largestUnmeasured = 32 << 20
)

// pass is one pass over a volume.
type pass struct {
	*Scanner
	*parsers
	// first is set until the layout is known.
	first bool
}

// read hands a file to the parsers, unless its start shows that it should be left.
func (p pass) read(ctx context.Context, f *file, content io.Reader) error {
	hint, size := layout.HintFor(f.Path), f.unpackedSize
	if _, compressed := extensions(f.Path); compressed && !f.sole {
		stream, err := volume.Decompress(ctx, content, p.Limits)
		if err != nil {
			return f.fail(err)
		}
		defer stream.Close()
		content = stream
	}
	isData := hasExtension(f.Path, dataExtensions)
	mayHoldLogs := false
	if !hint.Objects && (f.sole || !isData || size > largeFile || size == volume.UnknownSize) {
		buffered := bufio.NewReaderSize(&sticky{content: content}, headSize)
		head, _ := buffered.Peek(headSize)
		content, mayHoldLogs = buffered, layout.MayHoldLogs(head)
		switch {
		case f.sole:
		case p.first && size > largeFile && !manifest.StartsAsList(head):
			return nil
		case !isData && !manifest.StartsAsObject(head), size > largeFile && !manifest.MayHoldObjects(head):
			f.Unread = false
			return nil
		}
	}
	text, err := p.slurp(f, content, mayHoldLogs)
	if errors.Is(err, errMeasured) {
		return nil
	}
	if f.Unread = false; err != nil {
		if err := f.fail(err); err != nil || ctx.Err() != nil || f.Content.Refusal != nil {
			return err
		}
	}
	options := manifest.Options{File: f.Path, Expect: hint.Type, Strict: hint.Objects, Named: f.sole && (isData || f.Path == Stdin), Limits: p.Limits}
	return p.submit(ctx, job{file: &f.File, content: text, options: options, record: hint.Record})
}

// errMeasured says that a file was only measured, and is to be read again.
var errMeasured = errors.New("measured")

// slurp reads the text of a file. After an error it gives what came before.
func (p pass) slurp(f *file, content io.Reader, mayHoldLogs bool) ([]byte, error) {
	size := f.unpackedSize
	if size > p.Limits.FileBytes && !mayHoldLogs {
		return nil, p.Limits.FileTooLarge()
	}
	if size != volume.UnknownSize && !f.measured && !mayHoldLogs {
		text := p.buffer(int(size) + 1)
		n, err := volume.ReadFull(content, text[:size+1])
		if err == io.EOF {
			err = nil
		}
		return text[:n], err
	}
	text := &boundedBuffer{keep: largestUnmeasured, limits: p.Limits}
	if f.measured {
		text.keep, text.kept = size, make([]byte, 0, size)
	}
	var err error
	if f.Logs = nil; mayHoldLogs {
		err = layout.SplitLogs(content, text, func(log snapshot.Log, _ io.Reader) error {
			f.Logs = append(f.Logs, log)
			return nil
		})
	} else {
		_, err = io.Copy(text, content)
	}
	if size == volume.UnknownSize && !limit.Exceeded(err) {
		if overspent := p.budget.Spend(text.size); overspent != nil {
			return nil, overspent
		}
	}
	if text.size > text.keep && !f.measured && !limit.Exceeded(err) {
		f.unpackedSize, f.measured = text.size, true
		return nil, errMeasured
	}
	return text.kept, err
}

// boundedBuffer keeps what is written to it while that is little, and counts all of it.
type boundedBuffer struct {
	kept       []byte
	keep, size int64
	limits     limit.Set
}

func (b *boundedBuffer) Write(text []byte) (int, error) {
	switch b.size += int64(len(text)); {
	case b.size > b.limits.FileBytes:
		return 0, b.limits.FileTooLarge()
	case b.size > b.keep:
		b.kept = nil
	default:
		b.kept = append(b.kept, text...)
	}
	return len(text), nil
}

// fail records why a file could not be read. Only a limit on the whole source is an error.
func (f *file) fail(err error) error {
	f.Unread = false
	if refusal, ok := errors.AsType[*limit.Error](err); ok {
		if refusal.Flag == limit.UnpackedFlag {
			return err
		}
		f.Content.Refusal = err
		return nil
	}
	message := fmt.Sprintf("cannot be read in full: %v", volume.Cause(err))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		message = "the file is cut off"
	}
	f.Content.Problems = []snapshot.Problem{{File: f.Path, Message: message}}
	return nil
}

// sticky keeps an error that a peek would otherwise use up.
type sticky struct {
	content io.Reader
	err     error
}

func (s *sticky) Read(into []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.content.Read(into)
	}
	return n, s.err
}
