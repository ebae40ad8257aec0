package pipeline

// WithConfig fills in what the settings leave open from a settings file: the one at path, or if that is empty the
// .kwhy.yaml in Load.Dir, if there is one.
func (s Settings) WithConfig(path string) (Settings, error) { return s, nil } // PENDING
