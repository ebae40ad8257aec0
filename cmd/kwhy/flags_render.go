package main

import (
	"github.com/spf13/pflag"

	"kwhy.dev/kwhy/loader/render"
)

func addRenderFlags(flags *pflag.FlagSet, options *render.Options) {} // PENDING
