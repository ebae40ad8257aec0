// Package render renders Helm charts, kustomizations and the paths that GitOps objects name, in process and offline.
package render

import "kwhy.dev/kwhy/loader"

// Options are the settings of a chart that no Application or HelmRelease configures.
type Options struct {
	Release, Namespace, KubeVersion         string
	ValueFiles, Set, SetString, APIVersions []string
}

// New makes a renderer for loader.Options.
func New(options Options) loader.Renderer { return nil } // PENDING
