package volume

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/mholt/archives"

	"kwhy.dev/kwhy/loader/internal/limit"
)

// headSize is enough for the first header of a tar file, with its extended attributes.
const headSize = 32 << 10

func matches(ctx context.Context, format archives.Format, head []byte) bool {
	result, err := format.Match(ctx, "", bytes.NewReader(head))
	return err == nil && result.ByStream
}

// Stream is content with its compression taken off.
type Stream struct {
	*bufio.Reader
	layers []io.Closer
}

var compressions = []archives.Compression{archives.Gz{}, archives.Zstd{}, archives.Xz{}, archives.Bz2{}, archives.Lz4{}}

// Decompress takes off each layer of compression that content has, which may be none.
func Decompress(ctx context.Context, content io.Reader, limits limit.Set) (*Stream, error) {
	stream := &Stream{Reader: bufio.NewReaderSize(content, 2*headSize)}
	for {
		head, _ := stream.Peek(16)
		at := slices.IndexFunc(compressions, func(format archives.Compression) bool { return matches(ctx, format, head) })
		if at < 0 {
			return stream, nil
		}
		if len(stream.layers) >= limits.ArchiveDepth {
			stream.Close()
			return nil, limits.ArchiveTooDeep()
		}
		layer, err := compressions[at].OpenReader(stream.Reader)
		if err != nil {
			stream.Close()
			return nil, err
		}
		stream.Reader, stream.layers = bufio.NewReaderSize(layer, headSize), append(stream.layers, layer)
	}
}

// Compressed reports whether there was any compression.
func (s *Stream) Compressed() bool { return len(s.layers) > 0 }

// Close releases the decompressors. They only read, so they have nothing to report.
func (s *Stream) Close() {
	for _, layer := range slices.Backward(s.layers) {
		_ = layer.Close()
	}
}

func isTrailingGarbage(err error) bool { return errors.Is(err, gzip.ErrHeader) }
