// Package corpus finds the outside test data, which is not part of the module.
package corpus

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// Path returns the place of a file below the folder that AGENTICA_CORPUS
// names. It skips the test if the variable is not set.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("AGENTICA_CORPUS")
	if root == "" {
		t.Skip("needs outside test data: set AGENTICA_CORPUS to its folder")
	}
	return filepath.Join(root, filepath.Join(elem...))
}

// ReadJSON decodes a JSON file of the corpus into v.
func ReadJSON(t testing.TB, v any, elem ...string) {
	t.Helper()
	data, err := os.ReadFile(Path(t, elem...))
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		t.Fatal(err)
	}
}
