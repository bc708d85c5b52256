//go:build !linux

package vm

import "errors"

func share(*Image) (memorySource, error) { return nil, errors.ErrUnsupported }
