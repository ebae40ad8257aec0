package expr

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"kwhy.dev/kwhy/loader/snapshot"
)

func global(name string, arguments []*cel.Type, result *cel.Type, call functions.FunctionOp) cel.EnvOption {
	return cel.Function(name, cel.Overload(fmt.Sprint(name, arguments), arguments, result, cel.FunctionBinding(call)))
}

func member(name string, arguments []*cel.Type, result *cel.Type, call functions.FunctionOp) cel.EnvOption {
	return cel.Function(name, cel.MemberOverload(fmt.Sprint(".", name, arguments), arguments, result, cel.FunctionBinding(call)))
}

// contextual declares a global function that also gets the Entity under evaluation. A macro turns each call into a
// method of a hidden variable, so that one compiled program serves every snapshot.
func contextual(name string, arguments []*cel.Type, result *cel.Type, call func(*Entity, []ref.Val) ref.Val) cel.EnvOption {
	macro := cel.GlobalMacro(name, len(arguments), func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		return factory.NewMemberCall(name, factory.NewIdent(selfVariable), args...), nil
	})
	method := member(name, append([]*cel.Type{entityType}, arguments...), result, func(args ...ref.Val) ref.Val {
		return call(args[0].(*Entity), args[1:])
	})
	return func(env *cel.Env) (*cel.Env, error) {
		env, err := cel.Macros(macro)(env)
		if err != nil {
			return nil, err
		}
		return method(env)
	}
}

// textFunctions are Hydra's functions that need nothing but their arguments.
func textFunctions() []cel.EnvOption {
	dyn, text := []*cel.Type{cel.DynType}, cel.StringType
	metadataMap := func(name string) cel.EnvOption {
		return member(name, dyn, cel.MapType(text, text), func(args ...ref.Val) ref.Val { return mapOrEmpty(fieldOf(args[0], "metadata", name)) })
	}
	return []cel.EnvOption{
		metadataMap("labels"),
		metadataMap("annotations"),
		member("getOrEmpty", []*cel.Type{cel.DynType, text}, text, func(args ...ref.Val) ref.Val {
			if m, ok := args[0].(traits.Mapper); ok {
				value, _ := m.Find(args[1])
				return types.String(textOf(value))
			}
			return types.String("")
		}),
		global("gvk", dyn, text, func(args ...ref.Val) ref.Val { return types.String(gvkOf(rawOf(args[0]))) }),
		global("gvkn", dyn, text, func(args ...ref.Val) ref.Val {
			value := rawOf(args[0])
			namespace := value.Get("metadata", "namespace")
			if namespace.IsEmpty() {
				namespace = value.Get("namespace")
			}
			return types.String(withNamespace(gvkOf(value), namespace.Str()))
		}),
		global("ordinalRange", []*cel.Type{cel.IntType, cel.IntType}, cel.ListType(cel.IntType), ordinalRange),
		global("vctPvcOrdinalName", []*cel.Type{text, text, text}, cel.BoolType, func(args ...ref.Val) ref.Val {
			ordinal, ok := strings.CutPrefix(textOf(args[0]), textOf(args[1])+"-"+textOf(args[2])+"-")
			return types.Bool(ok && ordinal != "" && strings.Trim(ordinal, "0123456789") == "")
		}),
		global("objectsetRioOwnerGvkToHydraGvk", []*cel.Type{text}, text, func(args ...ref.Val) ref.Val {
			apiVersion, kind, _ := strings.Cut(textOf(args[0]), ", Kind=")
			if parsed, ok := parseKind(strings.TrimSpace(apiVersion) + "/" + strings.TrimSpace(kind)); ok {
				return types.String(parsed.String())
			}
			return types.String("")
		}),
	}
}

// fieldOf follows keys from any value, by the short way if it is a whole object.
func fieldOf(value ref.Val, keys ...string) snapshot.Value {
	if m, ok := value.(lazyMap); ok {
		switch fields := m.fields.(type) {
		case objectFields:
			return fields.object.Get(keys...)
		case *Entity:
			return fields.object.Get(keys...)
		}
	}
	return rawOf(value).Get(keys...)
}

func gvkOf(object snapshot.Value) string {
	apiVersion, kind := object.Get("apiVersion").Str(), object.Get("kind").Str()
	if apiVersion == "" || kind == "" {
		return ""
	}
	return apiVersion + "/" + kind
}

func ordinalRange(args ...ref.Val) ref.Val {
	start, count := args[0].(types.Int), args[1].(types.Int)
	if count > maxRange {
		return types.NewErr("ordinalRange: size %d exceeds maximum allowed (%d)", count, maxRange)
	}
	var ordinals []ref.Val
	for i := range count {
		ordinals = append(ordinals, start+i)
	}
	return listOf(ordinals)
}
