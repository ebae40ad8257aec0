package manifest

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// smallText is the size below which one goroutine is enough: the loader already reads several files at once.
const smallText = 128 << 10

// inParallel calls work for each index below n, until ctx is done. The size is that of all the text to parse.
func inParallel(ctx context.Context, n, size int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var helpers sync.WaitGroup
	if size > smallText {
		for range min(n, runtime.GOMAXPROCS(0)) - 1 {
			helpers.Go(drain)
		}
	}
	drain()
	helpers.Wait()
}
