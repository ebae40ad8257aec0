package refs

import "testing"

func TestEveryBuiltInExpressionCompiles(t *testing.T) {
	parsers, err := builtinParsers()
	if err != nil || len(parsers) == 0 {
		t.Fatalf("%d parsers, error %v", len(parsers), err)
	}
	for _, p := range parsers {
		if p.match.Predicate != nil {
			if err := p.match.Predicate.Compile(); err != nil {
				t.Error(err)
			}
		}
		for _, pick := range p.picks {
			if err := pick.program.Compile(); err != nil {
				t.Error(err)
			}
		}
	}
}
