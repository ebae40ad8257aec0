package loader

import (
	"io"
	"sync"
	"time"
)

const progressInterval = 50 * time.Millisecond

// progress gathers counts from the goroutines that read and parse, and reports them now and then.
type progress struct {
	report func(Progress)

	mutex    sync.Mutex
	state    Progress
	reported time.Time
}

func (p *progress) update(change func(*Progress)) {
	if p.report == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change(&p.state)
	if now := time.Now(); now.Sub(p.reported) >= progressInterval {
		p.reported = now
		p.report(p.state)
	}
}

func (p *progress) start(source string, total int64) {
	p.update(func(state *Progress) { state.Source, state.Read, state.Total = source, 0, total })
}

func (p *progress) countObjects(n int) { p.update(func(state *Progress) { state.Objects += n }) }

func (p *progress) countBytes(n int, err error) (int, error) {
	p.update(func(state *Progress) {
		if state.Read += int64(n); state.Total > 0 {
			state.Read = min(state.Read, state.Total)
		}
	})
	return n, err
}

func (p *progress) reader(content io.Reader) io.Reader { return countedReader{content, p} }

func (p *progress) readerAt(content io.ReaderAt) io.ReaderAt { return countedReaderAt{content, p} }

type countedReader struct {
	content  io.Reader
	progress *progress
}

func (r countedReader) Read(into []byte) (int, error) {
	return r.progress.countBytes(r.content.Read(into))
}

type countedReaderAt struct {
	content  io.ReaderAt
	progress *progress
}

func (r countedReaderAt) ReadAt(into []byte, offset int64) (int, error) {
	return r.progress.countBytes(r.content.ReadAt(into, offset))
}
