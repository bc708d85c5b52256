//go:build peers

package main

// The benchmark builds these with the go command. Naming them here keeps them in go.mod.
import (
	_ "github.com/google/go-github/v89/github"
	_ "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen"
)
