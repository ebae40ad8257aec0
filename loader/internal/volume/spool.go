package volume

import (
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"

	"kwhy.dev/kwhy/loader/internal/limit"
)

// Spool reads a pipe to its end and keeps the content in memory, compressed, so that it can be read again without
// a temporary file. It returns as soon as ctx is done, even if the pipe is silent.
func Spool(ctx context.Context, pipe io.Reader, name string, limits limit.Set) (*Packed, error) {
	var held blocks
	var size int64
	done := make(chan error, 1)
	go func() {
		var err error
		size, err = held.fill(io.LimitReader(&meter{Reader: pipe, ctx: ctx, limits: limits}, limits.FileBytes+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, Cause(err)
		}
	}
	if size > limits.FileBytes {
		return nil, limits.FileTooLarge()
	}
	return &Packed{Name: name, Size: size, Limits: limits, Open: func(_ context.Context, use func(io.Reader) error) error {
		return use(&blockReader{left: held})
	}}, nil
}

// blocks are compressed one by one, so that no large buffer is ever copied to grow it.
type blocks [][]byte

const blockSize = 256 << 10

func (b *blocks) fill(content io.Reader) (size int64, err error) {
	plain, packed := make([]byte, blockSize), make([]byte, s2.MaxEncodedLen(blockSize))
	for err == nil {
		var n int
		n, err = ReadFull(content, plain)
		*b, size = append(*b, append([]byte(nil), s2.Encode(packed, plain[:n])...)), size+int64(n)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return size, err
}

// ReadFull is io.ReadFull, but it keeps a clean end (io.EOF) apart from a cut (io.ErrUnexpectedEOF).
func ReadFull(content io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = content.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

type blockReader struct {
	left            blocks
	buffer, current []byte
}

func (r *blockReader) Read(into []byte) (n int, err error) {
	for len(r.current) == 0 {
		if len(r.left) == 0 {
			return 0, io.EOF
		}
		if r.buffer, err = s2.Decode(r.buffer, r.left[0]); err != nil {
			return 0, err
		}
		r.current, r.left = r.buffer, r.left[1:]
	}
	n = copy(into, r.current)
	r.current = r.current[n:]
	return n, nil
}
