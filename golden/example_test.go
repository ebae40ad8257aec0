package golden_test

import (
	"testing"

	"kwhy.dev/kwhy/golden"
)

// A chart's whole test is one function. "go test -update" records the expected files.
func Example() {
	TestChart := func(t *testing.T) {
		golden.Run(t, "testdata/cases")
	}
	_ = TestChart
}
