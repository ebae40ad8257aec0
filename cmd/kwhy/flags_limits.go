package main

import (
	"github.com/spf13/pflag"

	"kwhy.dev/kwhy/internal/pipeline"
)

func addLimitFlags(flags *pflag.FlagSet, settings *pipeline.Settings) {} // PENDING
