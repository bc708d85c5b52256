package corpus

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

// A Document is a real OpenAPI document.
type Document struct {
	Name, Path string
	Operations int
}

// Documents lists the corpus's 60 OpenAPI documents of ordinary size.
func Documents(t testing.TB) []Document {
	t.Helper()
	table, err := os.ReadFile(Path(t, "corpus", "openapi", "manifest.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	var documents []Document
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		operations, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, Document{fields[0], Path(t, "corpus", "openapi", fields[0]), operations})
	}
	return documents
}

// Large lists the two large documents, Stripe's and GitHub's.
func Large(t testing.TB) []Document {
	t.Helper()
	return []Document{{"stripe", Path(t, "corpus", "large", "stripe.yaml"), 468}, {"github", GitHub(t), 1234}}
}
