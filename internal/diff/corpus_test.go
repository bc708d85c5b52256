package diff_test

import (
	"testing"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/internal/diff"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
)

// A manifest spells types otherwise than a document does, which must not pass for a change.
func TestDocumentsDoNotDifferFromTheirManifests(t *testing.T) {
	for _, doc := range append(corpus.Documents(t), corpus.Large(t)...) {
		p, _, err := openapi.Load(t.Context(), doc.Path, openapi.Options{})
		if err != nil {
			t.Fatal(err)
		}
		text, err := p.Manifest()
		if err != nil {
			t.Fatal(err)
		}
		manifest, _, err := ir.ReadManifest(text)
		if err != nil {
			t.Fatal(err)
		}
		if changes := diff.Packages(manifest, p, diff.Options{}); changes != nil {
			t.Errorf("%s has %d changes, such as %.600v", doc.Name, len(changes), changes[:min(3, len(changes))])
		}
	}
}
