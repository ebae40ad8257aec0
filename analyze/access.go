package analyze

import (
	"kwhy.dev/kwhy/analyze/result"
	"kwhy.dev/kwhy/loader/snapshot"
)

type accessState struct{ status statusState } // PENDING

// accessOf checks and sums up what the service account of a Pod, workload or ServiceAccount may do.
func (a *Analysis) accessOf(o *snapshot.Object) (sanity []result.AccessCheck, summary []string) {
	return nil, nil // PENDING
}
