package openapi

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// choose returns the operations that pass the filters. A pattern that matches
// nothing is an error, since a misspelt exclusion would let everything through.
func choose(all []*operation, opts Options) ([]*operation, error) {
	if len(all) == 0 {
		return nil, errors.New("the document has no operations")
	}
	chosen := slices.Clone(all)
	for _, filter := range []struct {
		what     string
		patterns []string
		below    string
		values   func(*operation) []string
	}{
		{"tag", opts.Tags, "", func(op *operation) []string { return op.get("tags").texts() }},
		{"path", opts.Paths, "(/.*)?", func(op *operation) []string { return []string{op.path} }},
		{"method", opts.Methods, "", func(op *operation) []string { return []string{op.method} }},
		{"id", opts.IDs, "", func(op *operation) []string { return []string{op.id, op.name} }},
	} {
		wanted := map[*operation]bool{}
		for _, pattern := range filter.patterns {
			glob, exclude := strings.CutPrefix(pattern, "!")
			if filter.below != "" {
				glob = strings.TrimSuffix(glob, "/")
			}
			re, err := regexp.Compile("(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + filter.below + "$")
			if err != nil {
				return nil, fmt.Errorf("%s %q: %w", filter.what, pattern, err)
			}
			matches := func(op *operation) bool { return slices.ContainsFunc(filter.values(op), re.MatchString) }
			if !slices.ContainsFunc(all, matches) {
				return nil, fmt.Errorf("no operation has the %s %q", filter.what, glob)
			}
			if exclude {
				chosen = slices.DeleteFunc(chosen, matches)
				continue
			}
			for _, op := range all {
				wanted[op] = wanted[op] || matches(op)
			}
		}
		if len(wanted) > 0 {
			chosen = slices.DeleteFunc(chosen, func(op *operation) bool { return !wanted[op] })
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no operation passes all the filters")
	}
	return chosen, nil
}
