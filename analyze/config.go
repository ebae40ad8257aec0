package analyze

import (
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

type configRules struct{} // PENDING

func compileConfigRules(files []RuleFile) (configRules, error) { return configRules{}, nil } // PENDING

// configOf gives the effective configuration of a Pod or workload, and what it could not take into account.
func (a *Analysis) configOf(o *snapshot.Object) (values []result.ConfigValue, notes []string) {
	return nil, nil // PENDING
}
