package stub

import (
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
)

const keywords = " False None True and as assert async await break class continue def del elif else except finally for from " +
	"global if import in is lambda nonlocal not or pass raise return try while with yield __debug__ "

// globals are the names that a script expects to mean what they always do.
const globals = " abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex " +
	"delattr dict dir divmod enumerate eval exec filter float format frozenset getattr globals hasattr hash help hex id input " +
	"int isinstance issubclass iter len list locals map max memoryview min next object oct open ord pow print property range " +
	"repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip " +
	"asyncio builtins search_tools final_answer give_up " +
	"Any Iterator Literal NotRequired TypedDict Exception ToolError InvalidArguments NotAllowed "

func among(words, name string) bool { return strings.Contains(words, " "+name+" ") }

func isWord(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// Identifier spells a name so that it can be a parameter or a member.
func Identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if isWord(r) {
			return r
		}
		return '_'
	}, name)
	if strings.HasPrefix(name, "__") { // such names are special in Python
		name = "_" + strings.TrimLeft(name, "_")
	}
	switch {
	case name == "" || '0' <= name[0] && name[0] <= '9':
		return "_" + name
	case among(keywords, name):
		return name + "_"
	}
	return name
}

// Global is [Identifier] for a name that must not hide one of Python's own.
func Global(name string) string {
	if name = Identifier(name); among(globals, name) {
		return name + "_"
	}
	return name
}

// Member returns the name of a class's member without the class.
func Member(t *tool.Tool) string {
	_, name, _ := strings.Cut(t.Name, ".")
	return name
}

// Words returns the runs of a text that could be identifiers.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWord(r) })
}

// Names spells each name differently. Those that need no change keep their spelling.
func Names(names []string, spell func(string) string) []string {
	spelled, taken := make([]string, len(names)), make(map[string]bool, len(names))
	for i, name := range names {
		if spell(name) == name && !taken[name] {
			spelled[i], taken[name] = name, true
		}
	}
	for i, name := range names {
		if spelled[i] == "" {
			for name = spell(name); taken[name]; {
				name += "_"
			}
			spelled[i], taken[name] = name, true
		}
	}
	return spelled
}

// Functions returns the names of tools as global functions.
func Functions(tools tool.Set) []string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.Name
	}
	return Names(names, Global)
}

// A Signature is a tool's arguments as Python's parameters, the required ones first.
type Signature struct {
	Params []Param
	// Open says that there may be other keyword arguments.
	Open bool
}

// A Param is a property under its name in Python.
type Param struct {
	Name     string
	Property *ir.Property
}

// SignatureOf returns the signature of a tool.
func SignatureOf(t *tool.Tool) Signature {
	s := resolve(treeOf(t.Input))
	var required, optional []*ir.Property
	for _, p := range s.Properties {
		if p.Required {
			required = append(required, p)
		} else {
			optional = append(optional, p)
		}
	}
	properties := slices.Concat(required, optional)
	names := make([]string, len(properties))
	for i, p := range properties {
		names[i] = p.Name
	}
	signature := Signature{Open: !s.Closed() && (len(properties) == 0 || len(s.AnyOf)+len(s.OneOf) > 0 || s.AdditionalProperties != nil)}
	for i, name := range Names(names, Identifier) {
		signature.Params = append(signature.Params, Param{name, properties[i]})
	}
	return signature
}
