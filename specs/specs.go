// Package specs holds kwhy's built-in rules, in the formats that users write.
package specs

import "embed"

// Files has one folder for each format: parsers, checks, reconcilers and config.
//
//go:embed */*.yaml
var Files embed.FS
