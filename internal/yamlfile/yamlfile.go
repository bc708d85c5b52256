// Package yamlfile reads YAML that people write into types that the compiler
// has described, and reports each fault at its line.
//
// The schema settles what YAML leaves open: 8080 is text where text is wanted,
// yes is true only where a boolean is, and one value stands for a list of one.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// maxBytes bounds a file.
const maxBytes = 4 << 20

// Read is [Decode] for the file at path.
func Read[T any](path string, typ tool.Type[T]) (T, error) {
	data, err := readFile(path)
	if err != nil {
		var zero T
		return zero, err
	}
	return Decode(path, data, typ)
}

// ReadText returns the text of a file, as [Decode] would see it.
func ReadText(path string) (string, error) {
	data, err := readFile(path)
	if err != nil {
		return "", err
	}
	return decodeText(path, data)
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxBytes+1))
}

// Decode returns the value of a YAML or JSON document. The name is for
// messages, and the error is an [ir.Diagnostics].
func Decode[T any](name string, data []byte, typ tool.Type[T]) (value T, err error) {
	text, err := decodeText(name, data)
	if err != nil {
		return value, err
	}
	root, err := parse(name, text)
	if err != nil {
		return value, err
	}
	schema, err := typ.Schema.Tree()
	if err != nil {
		return value, err
	}
	c := converter{file: name, places: map[string]*yaml.Node{"": root}}
	tree := c.value(root, schema, "", 0)
	if c.faults != nil {
		return value, c.faults
	}
	value, err = typ.Decode(ir.AppendJSON(nil, tree))
	if feedback, ok := errors.AsType[*validate.Feedback](err); ok {
		for _, fault := range feedback.Faults {
			c.fault(c.place(fault.Path), "", "%v", fault)
		}
		return value, c.faults
	}
	return value, err
}

// Locate returns a function that finds a value of a document that [Decode] has
// accepted, by keys and indexes. Failing that, it finds the nearest around it.
func Locate(name string, data []byte) func(keys ...string) ir.Pos {
	text, _ := decodeText(name, data)
	root, err := parse(name, text)
	if err != nil {
		return func(...string) ir.Pos { return ir.Pos{File: name} }
	}
	c := converter{file: name, places: map[string]*yaml.Node{"": root}}
	c.value(root, nil, "", 0)
	return func(keys ...string) ir.Pos {
		n := c.place(strings.Join(keys, "."))
		return ir.Pos{File: name, Line: n.Line, Column: n.Column}
	}
}

// decodeText follows a byte order mark, and ends each line with \n.
func decodeText(name string, data []byte) (string, error) {
	if len(data) > maxBytes {
		return "", failure(ir.Pos{File: name}, "", "the file is larger than %d MiB", maxBytes>>20)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return "", failure(ir.Pos{File: name}, "", "%v", err)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", failure(ir.Pos{File: name, Line: i + 1}, "save the file as UTF-8", "the text is not UTF-8")
		}
	}
	return text, nil
}

func parse(name, text string) (*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, syntaxError(name, text, err)
		}
		if root := document.Content[0]; !isNull(root) {
			roots = append(roots, root)
		}
	}
	switch len(roots) {
	case 0:
		return nil, failure(ir.Pos{File: name}, "", "the file is empty")
	case 1:
		return roots[0], nil
	}
	return nil, failure(ir.Pos{File: name, Line: roots[1].Line}, "remove the --- above it", "a second YAML document starts here")
}

func syntaxError(name, text string, err error) error {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return failure(ir.Pos{File: name}, "", "%v", err)
	}
	lines := strings.Split(text, "\n")
	number := min(max(syntax.Mark.Line, 1), len(lines))
	line, fix := lines[number-1], ""
	switch {
	case strings.Contains(line, "\t"):
		fix = "indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		fix = "remove the Markdown fence"
	case strings.Contains(strings.Join(lines[max(0, number-2):number], ""), "\u00a0"): // it shows on the next line
		fix = "replace the no-break spaces with plain ones, here or on the line above"
	case strings.Contains(line, "*"):
		fix = "put quotes around a value that starts with *"
	case strings.Contains(line, "${") && strings.ContainsAny(strings.ReplaceAll(line, "${", ""), "[{"):
		fix = "put quotes around ${NAME} inside [ ] or { }"
	case strings.Count(line, ": ") > 1:
		fix = `put quotes around a value that holds ": "`
	}
	return failure(ir.Pos{File: name, Line: number}, fix, "%s: %+.80q", syntax.Message, line)
}

func failure(pos ir.Pos, fix, format string, args ...any) ir.Diagnostics {
	return ir.Diagnostics{{Pos: pos, Message: fmt.Sprintf(format, args...), Fix: fix}}
}

// below returns the key under which the place of a member or element is kept.
func below(path, step string) string {
	for _, part := range split(step) {
		path += "\x00" + part
	}
	return path
}

func element(path string, i int) string { return below(path, strconv.Itoa(i)) }

func split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.[]"`, r) })
}

// place returns the node at a fault's path, or the nearest around it.
func (c *converter) place(faultPath string) *yaml.Node {
	path := below("", faultPath)
	for c.places[path] == nil {
		path = path[:strings.LastIndexByte(path, 0)]
	}
	return c.places[path]
}
