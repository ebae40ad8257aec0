package expr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"kwhy.dev/kwhy/loader/snapshot"
)

// DefaultCostLimit is enough for one pass over some 100,000 objects, and is reached in about a second.
const DefaultCostLimit = 2_000_000

// maxRange bounds lists.range and ordinalRange, whose cost is only counted once the list has been made.
const maxRange = 1_000_000

// CostError says that an expression ran away. It ends the run, since the next object would take as long.
type CostError struct {
	Program *Program
	Object  snapshot.Ref
}

func (e *CostError) Error() string {
	source := e.Program.Source
	return fmt.Sprintf("%s:%d: the expression went over the cost limit of %d on %s; simplify it, or raise --max-cel-cost",
		source.Name, e.Program.Line(), source.CostLimit, e.Object)
}

func overCost(err error) bool {
	if cancelled, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return cancelled.Cause == interpreter.CostLimitExceeded
	}
	return strings.Contains(err.Error(), "exceeds maximum allowed")
}

func metered(checked *cel.Ast, limit uint64) []cel.ProgramOption {
	conditions := map[int64]bool{}
	ast.PostOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			conditions[e.AsComprehension().LoopCondition().ID()] = true
		}
	}))
	return []cel.ProgramOption{
		cel.CostLimit(limit),
		cel.CostTracking(listCosts{}),
		cel.CustomDecoratorV2(func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
			if conditions[step.ID()] {
				return loopTurn{step}, nil
			}
			return step, nil
		}),
	}
}

// loopTurn shows a loop's condition to cel-go's cost tracker as a call that consumes its own last value. The tracker
// would otherwise keep every turn on a stack that it searches at each step, so that a long loop took quadratic time.
type loopTurn struct{ interpreter.InterpretableV2 }

func (loopTurn) Function() string                      { return "@turn" }
func (loopTurn) OverloadID() string                    { return "@turn" }
func (t loopTurn) Args() []interpreter.InterpretableV2 { return []interpreter.InterpretableV2{t} }

// listCosts charges for lists whose making cel-go would count as one step.
type listCosts struct{}

func (listCosts) CallCost(function, _ string, _ []ref.Val, result ref.Val) *uint64 {
	list, ok := result.(traits.Lister)
	if _, accumulates := result.(traits.MutableLister); !ok || accumulates {
		return nil
	}
	switch function {
	case "_+_", "ordinalRange", "each", "refsTo", "refsToSelected", "refsToPods":
		cost := uint64(list.Size().(types.Int)) + 1
		return &cost
	}
	return nil
}
