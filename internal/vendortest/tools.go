package vendortest

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/agentica-go/agentica/internal/vendortest/toolrules"
)

// toolChecker checks each declaration once.
type toolChecker struct{ passed sync.Map }

func (c *toolChecker) add(req *Request, target, name, schema string) error {
	if slices.Contains(req.Tools, name) {
		return fmt.Errorf("tool names must be unique, and %q is not", name)
	}
	req.Tools = append(req.Tools, name)
	key := [3]string{target, name, schema}
	if _, ok := c.passed.Load(key); ok {
		return nil
	}
	if err := cmp.Or(toolrules.Check(target, name, schema), toolrules.CheckDraft(schema)); err != nil {
		return fmt.Errorf("tool %q: %w", name, err)
	}
	c.passed.Store(key, true)
	return nil
}
