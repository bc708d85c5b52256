package httptool

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Secret is a token or API key, or else a user's name and password.
type Secret struct {
	Token              string
	Username, Password string

	oauth bool
}

// A Credential supplies the secret for one call. It is given the caller's
// context, so each user can have their own. The model never sees its error.
type Credential func(ctx context.Context) (Secret, error)

// Token returns the credential for an API key or a bearer token.
func Token(token string) Credential {
	return func(context.Context) (Secret, error) { return Secret{Token: token}, nil }
}

// Basic returns the credential for HTTP's basic scheme.
func Basic(username, password string) Credential {
	return func(context.Context) (Secret, error) { return Secret{Username: username, Password: password}, nil }
}

// OAuth2 returns the credential that takes its tokens from source.
func OAuth2(source oauth2.TokenSource) Credential {
	return func(context.Context) (Secret, error) {
		token, err := source.Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			// Its text quotes the token endpoint, which may quote the client's secret.
			return Secret{}, &hiddenError{strings.TrimSpace("oauth2: the token endpoint refused " + refusal.ErrorCode), err}
		}
		if err != nil {
			return Secret{}, err
		}
		return Secret{Token: token.AccessToken, oauth: true}, nil
	}
}

// FromContext returns the credential that [tool.WithHost], or a dispatcher's
// resolver, supplies under name: a string, a [Secret] or a [Credential]. A call
// without one fails.
func FromContext(name string) Credential {
	return func(ctx context.Context) (Secret, error) {
		v, err := tool.HostValue(ctx, name)
		switch v := v.(type) {
		case nil:
			return Secret{}, err
		case string:
			return Secret{Token: v}, nil
		case Secret:
			return v, nil
		case Credential:
			return v(ctx)
		}
		return Secret{}, fmt.Errorf("the credential %q is a %T, not a string, a Secret or a Credential", name, v)
	}
}

func (c *Client) useSchemes(schemes []ir.Scheme) error {
	for _, s := range schemes {
		c.schemes[s.Name] = s
	}
	for _, name := range slices.Sorted(maps.Keys(c.config.Schemes)) {
		if _, ok := c.schemes[name]; !ok {
			return fmt.Errorf("the API has no security scheme %q; it has %s", name, strings.Join(slices.Sorted(maps.Keys(c.schemes)), ", "))
		}
	}
	return nil
}

// A grant is a secret and the place where it goes.
type grant struct {
	ir.Scheme
	Secret
}

// grants returns the credentials of one call. An operation whose needs are not
// met is sent without: the HTTP client may add its own, or the server will say so.
func (c *Client) grants(ctx context.Context, h *ir.HTTP) ([]grant, error) {
	unnamed := func(name string) bool { return c.config.Schemes[name] == nil }
	var chosen []string
	if i := slices.IndexFunc(h.Security, func(names []string) bool { return !slices.ContainsFunc(names, unnamed) }); i >= 0 {
		chosen = h.Security[i]
	}
	var general *Secret
	if c.config.Auth != nil && (chosen == nil && h.Security != nil || h.Credentials != nil) {
		secret, err := c.config.Auth(ctx)
		if err != nil {
			return nil, err
		}
		general = &secret
		if chosen == nil {
			chosen = c.bestFit(h.Security, secret)
		}
	}
	for _, p := range h.Credentials {
		stands := general != nil && !c.schemes[p.Scheme].Secondary && (p.Required || chosen == nil)
		if (stands || !unnamed(p.Scheme)) && !slices.Contains(chosen, p.Scheme) {
			chosen = append(slices.Clip(chosen), p.Scheme)
		}
	}
	var grants []grant
	for _, name := range chosen {
		g := grant{Scheme: c.schemes[name]}
		var err error
		if unnamed(name) {
			g.Secret = *general
		} else if g.Secret, err = c.config.Schemes[name](ctx); err != nil {
			return nil, err
		}
		grants = append(grants, g)
	}
	return grants, nil
}

// bestFit returns the set of schemes that one more secret completes, and best suits.
func (c *Client) bestFit(choices [][]string, secret Secret) (best []string) {
	top := 0
	for _, names := range choices {
		open := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.config.Schemes[name] != nil })
		if len(open) != 1 {
			continue
		}
		fit, prefix := 2, c.schemes[open[0]].Prefix
		if (prefix == "Basic") != (secret.Token == "") || secret.oauth && prefix != "Bearer" {
			fit = 1
		}
		if fit > top {
			best, top = names, fit
		}
	}
	return best
}

// value returns what is sent for a grant, and the part of it that must stay secret.
func (g grant) value() (text, secret string) {
	prefix, secret := g.Prefix, g.Token
	switch {
	case g.Token == "":
		prefix, secret = "Basic", base64.StdEncoding.EncodeToString([]byte(g.Username+":"+g.Password))
	case prefix == "Basic": // an API key in the place of the user's name
		secret = base64.StdEncoding.EncodeToString([]byte(g.Token + ":"))
	case prefix == "" && g.oauth && strings.EqualFold(g.Key, "Authorization"):
		prefix = "Bearer"
	}
	if prefix == "" {
		return secret, secret[strings.IndexByte(secret, ' ')+1:]
	}
	return prefix + " " + secret, secret
}
