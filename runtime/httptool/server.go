package httptool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// baseURL returns where the requests of most operations go.
func (c *Client) baseURL(server ir.Server) (*url.URL, error) {
	for _, name := range slices.Sorted(maps.Keys(c.config.Variables)) {
		if !strings.Contains(server.URL, "{"+name+"}") && !slices.ContainsFunc(server.Variables, func(v ir.ServerVariable) bool { return v.Name == name }) {
			return nil, fmt.Errorf("the server %s has no variable %q", server.URL, name)
		}
	}
	own, err := c.expand(server)
	if c.config.BaseURL == "" {
		if err == nil && !isAbsolute(own) {
			err = fmt.Errorf("the document's server, %q, names no host: set the base URL, or the URL of the document", server.URL)
		}
		return own, err
	}
	base, baseErr := url.Parse(c.config.BaseURL)
	if baseErr != nil || !isAbsolute(base) {
		return nil, errors.New("the base URL must start with http:// or https:// and name a host")
	}
	if err == nil && own.Host == "" && strings.HasPrefix(own.Path, "/") && base.Path == "" {
		base.Path, base.RawPath = own.Path, own.RawPath
	}
	return base, nil
}

// serverOf returns where an operation's requests go.
func (c *Client) serverOf(h *ir.HTTP) (*url.URL, error) {
	if h.Server == nil || c.config.BaseURL != "" {
		return c.base, nil
	}
	own, err := c.expand(*h.Server)
	if err != nil {
		return nil, err
	}
	return c.base.ResolveReference(own), nil
}

func (c *Client) expand(server ir.Server) (*url.URL, error) {
	address, err := fill(server.URL, func(text string) string { return text }, func(name string) (string, error) {
		var v ir.ServerVariable
		if i := slices.IndexFunc(server.Variables, func(v ir.ServerVariable) bool { return v.Name == name }); i >= 0 {
			v = server.Variables[i]
		}
		value, set := c.config.Variables[name]
		switch {
		case !set && v.Name == "":
			return "", fmt.Errorf("the server %s needs a value for {%s}", server.URL, name)
		case set && v.Enum != nil && !slices.Contains(v.Enum, value):
			return "", fmt.Errorf("the server's variable %s must be one of %s", name, strings.Join(v.Enum, ", "))
		}
		return cmp.Or(value, v.Default), nil
	})
	if err != nil {
		return nil, err
	}
	return url.Parse(address)
}

func isAbsolute(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

// fill replaces each {name} of a template, and passes the text between them through literal.
func fill(template string, literal func(string) string, value func(name string) (string, error)) (string, error) {
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(template, "{")
		name, after, ok := strings.Cut(rest, "}")
		if !ok {
			return b.String() + literal(template), nil
		}
		text, err := value(name)
		if err != nil {
			return "", err
		}
		b.WriteString(literal(before) + text)
		template = after
	}
}
