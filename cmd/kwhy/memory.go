package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// firstCollectionAt lets a small snapshot be analyzed with hardly any collection.
	firstCollectionAt = 96 << 20
	// growthPercent is low because a large heap is mostly JSON text, which costs nothing to scan.
	growthPercent = 45
)

// paceCollector tunes the garbage collector, unless the user has.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollectionAt)
	// The cleanup of an unreachable value runs after the first collection.
	runtime.AddCleanup(new(*byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, growthPercent)
}
