package validate

import (
	"fmt"
	"sync"

	"github.com/agentica-go/agentica/ir"
)

// A Schema is a JSON Schema as text. It costs nothing until it is first used,
// is safe for concurrent use, and must not be copied or changed after that.
type Schema struct {
	// Source is the schema's text.
	Source string
	// Shared, if set, returns the text of a $defs entry that Source refers to
	// but does not hold. The schemas of a large package share types this way.
	Shared func(name string) string

	parseOnce, textOnce sync.Once
	tree                *ir.Schema
	flaws               error
	text                string
	checkers            sync.Map // from a part of tree to its *checker
}

// NewSchema returns the Schema for a tree that is already in memory.
func NewSchema(tree *ir.Schema) *Schema { return &Schema{tree: tree} }

// Tree returns the parsed schema, which the caller must not change. With an
// error, the tree lacks the flawed keywords, or refuses everything if the text is not JSON.
func (s *Schema) Tree() (*ir.Schema, error) {
	s.parseOnce.Do(func() {
		if s.tree != nil {
			return
		}
		v, err := ir.ParseJSON([]byte(s.Source))
		if s.tree = (&ir.Schema{Never: true}); err == nil {
			s.tree, err = ir.ReadSchema(v, s.Shared)
		}
		if err != nil {
			s.flaws = fmt.Errorf("flawed schema: %w", err)
		}
	})
	return s.tree, s.flaws
}

// JSON returns the schema as one compact draft 2020-12 document.
func (s *Schema) JSON() string {
	s.textOnce.Do(func() {
		tree, _ := s.Tree()
		s.text = ir.JSON(tree.Value())
	})
	return s.text
}

// MarshalJSON implements [encoding/json.Marshaler].
func (s *Schema) MarshalJSON() ([]byte, error) { return []byte(s.JSON()), nil }

// Check validates text by the schema alone, and returns it mended. The error is
// a [*Feedback], unless the schema itself cannot be used. Even then the
// returned text is JSON, or empty if there was none to be had.
func (s *Schema) Check(text string, o Options) (mended string, err error) {
	_, mended, err = Decode(text, s, func(scanner *Scanner, _ *struct{}) {
		start := scanner.Pos()
		scanner.Skip()
		scanner.Conform(start, s)
	}, o)
	return mended, err
}

// accepts reports whether well-formed text is valid.
func (s *Schema) accepts(text string) (bool, error) {
	tree, _ := s.Tree()
	failure, err := s.checker(tree).check(text)
	return err == nil && failure == nil, err
}

func (s *Schema) checker(part *ir.Schema) *checker {
	c, ok := s.checkers.Load(part)
	if !ok {
		c, _ = s.checkers.LoadOrStore(part, newChecker(part))
	}
	return c.(*checker)
}
