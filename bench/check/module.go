package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
)

const (
	agentica     = "github.com/agentica-go/agentica"
	packageCount = 50
	toolsEach    = 10
)

// In these texts, ' stands for a backquote.
const (
	sharedSource = `// Package shared has the types that all services use.
package shared

// Money is an amount in a currency.
type Money struct {
	Cents    int64  'json:"cents"'
	Currency string 'json:"currency" jsonschema:"pattern=^[A-Z]{3}$"'
}
`
	serviceSource = `// Package service%[1]d offers tools.
package service%[1]d

import (
	"context"
	"time"

	"example.com/large/shared"
)

// Service keeps records.
//
//agentica:tools
type Service struct{}

// Status says how far a record has come.
type Status string

// The statuses.
const (
	Open   Status = "open"   // still being edited
	Closed Status = "closed" // final
)
`
	toolSource = `
// Query%[1]d selects records.
type Query%[1]d struct {
	// Text is matched against titles.
	Text   string        'json:"text" jsonschema:"minLength=1"'
	Status Status        'json:"status,omitempty"'
	Limit  int           'json:"limit,omitempty" jsonschema:"minimum=1,maximum=50,default=10"'
	Above  *shared.Money 'json:"above,omitempty"'
}

// Record%[1]d is what a query finds.
type Record%[1]d struct {
	ID      int64        'json:"id"'
	Title   string       'json:"title"'
	Price   shared.Money 'json:"price"'
	Created time.Time    'json:"created"'
}

// Find%[1]d returns the records that match.
//
//agentica:readonly
func (s *Service) Find%[1]d(ctx context.Context, q Query%[1]d) ([]Record%[1]d, error) {
	return []Record%[1]d{{Title: q.Text, Created: time.Now()}}, ctx.Err()
}
`
)

// writeModule fills dir with a module that has this one's requirements, so that it downloads nothing.
func writeModule(dir string) error {
	root, absErr := filepath.Abs("..")
	mod, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sum, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	if err := errors.Join(absErr, modErr, sumErr); err != nil {
		return err
	}
	_, requirements, _ := strings.Cut(string(mod), "\n")
	source := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "'", "`"))}
	}
	files := fstest.MapFS{
		"go.mod":           {Data: fmt.Appendf(nil, "module example.com/large\n%s\nrequire %s v0.0.0\n\nreplace %[2]s => %q\n", requirements, agentica, root)},
		"go.sum":           {Data: sum},
		"shared/shared.go": source(sharedSource),
	}
	for i := range packageCount {
		text := fmt.Appendf(nil, serviceSource, i)
		for n := range toolsEach {
			text = fmt.Appendf(text, toolSource, i*toolsEach+n)
		}
		files[fmt.Sprintf("service%d/service.go", i)] = source(string(text))
	}
	return os.CopyFS(dir, files)
}
