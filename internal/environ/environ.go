// Package environ fills environment variables into settings.
package environ

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

const referencePattern = `\$\{(?:env:)?(\w+)(:-[^}]*)?\}`

// An Expander replaces ${NAME} and ${NAME:-default}, and keeps the names that
// were not set. The zero value is ready.
type Expander struct{ missing []string }

// Text returns s with its variables filled in.
func (e *Expander) Text(s string) string {
	if !strings.Contains(s, "${") {
		return s
	}
	reference := regexp.MustCompile(referencePattern)
	return reference.ReplaceAllStringFunc(s, func(text string) string {
		parts := reference.FindStringSubmatch(text)
		value, set := os.LookupEnv(parts[1])
		if !set && parts[2] == "" {
			e.missing = append(e.missing, parts[1])
		}
		return cmp.Or(value, strings.TrimPrefix(parts[2], ":-"))
	})
}

// Map returns a copy of m with the variables in its values filled in.
func (e *Expander) Map(m map[string]string) map[string]string {
	filled := make(map[string]string, len(m))
	for key, value := range m {
		filled[key] = e.Text(value)
	}
	return filled
}

// Err names the variables that were not set, if there were any.
func (e *Expander) Err() error {
	if e.missing == nil {
		return nil
	}
	slices.Sort(e.missing)
	return fmt.Errorf("the environment has no %s", strings.Join(slices.Compact(e.missing), ", "))
}

// IsReference reports whether s is one ${NAME}, with no text of its own.
func IsReference(s string) bool {
	parts := regexp.MustCompile("^" + referencePattern + "$").FindStringSubmatch(s)
	return parts != nil && len(parts[2]) <= len(":-")
}
