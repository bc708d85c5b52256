//go:build !linux

package microvm

import (
	"context"
	"errors"
)

// Init is the first process of a microVM, which runs Linux.
func Init(context.Context) error {
	return errors.New("this is only for the first process of a microVM")
}
