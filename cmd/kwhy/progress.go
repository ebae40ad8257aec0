package main

import (
	"io"

	"kwhy.dev/kwhy/loader"
)

func showProgress(stderr io.Writer) (progress func(loader.Progress), done func()) {
	return nil, func() {} // PENDING
}
