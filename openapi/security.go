package openapi

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

const authorization = "Authorization"

func (d *document) readSchemes() {
	section, _ := d.follow(d.root.get("securityDefinitions").or(d.root.get("components").get("securitySchemes")))
	for name, entry := range section.members() {
		n, err := d.follow(entry)
		if err != nil {
			d.warn(entry, "%v; the security scheme is left out", err)
			continue
		}
		s := ir.Scheme{Name: name, In: ir.InHeader, Key: authorization}
		switch kind := strings.ToLower(n.get("type").text()); kind {
		case "apikey":
			s.In, s.Key = ir.Place(strings.ToLower(n.get("in").text())), n.get("name").text()
			if s.Key == "" || !slices.Contains([]ir.Place{ir.InHeader, ir.InQuery, ir.InCookie}, s.In) {
				d.warn(n, "the API key has no name or place, and is left out")
				continue
			}
		case "http":
			s.Prefix = n.get("scheme").text()
			if s.Prefix != "" {
				s.Prefix = strings.ToUpper(s.Prefix[:1]) + strings.ToLower(s.Prefix[1:])
			}
		case "basic":
			s.Prefix = "Basic"
		case "oauth2", "openidconnect":
			s.Prefix = "Bearer"
		case "mutualtls": // the application's http.Client does this
			continue
		default:
			d.warn(n, "%q is no type of security scheme, and is left out", kind)
			continue
		}
		d.api.Schemes = append(d.api.Schemes, s)
	}
}

func (d *document) hasScheme(name string) bool {
	return slices.ContainsFunc(d.api.Schemes, func(s ir.Scheme) bool { return s.Name == name })
}

// security reads a list of requirements.
func (d *document) security(list node) [][]string {
	var choices [][]string
	for _, requirement := range list.items() {
		var schemes []string
		for name := range requirement.members() {
			if d.hasScheme(name) {
				schemes = append(schemes, name)
			}
		}
		if schemes != nil {
			choices = append(choices, schemes)
		}
	}
	return choices
}

// defaultSecurity returns what holds for an operation that says nothing. Many
// documents, GitHub's among them, never say what their API needs. Their calls
// take any scheme that is described, or else a bearer token or a password.
func (d *document) defaultSecurity(all []*operation) [][]string {
	described := len(d.api.Schemes) > 0
	root := d.root.get("security")
	if described && (root.exists() || slices.ContainsFunc(all, func(op *operation) bool { return len(op.get("security").items()) > 0 })) {
		return d.security(root)
	}
	if !described {
		d.api.Schemes = []ir.Scheme{
			{Name: "bearer", In: ir.InHeader, Key: authorization, Prefix: "Bearer"},
			{Name: "basic", In: ir.InHeader, Key: authorization, Prefix: "Basic"},
		}
		d.api.Assumed = true
	}
	var choices [][]string
	for _, s := range d.api.Schemes {
		choices = append(choices, []string{s.Name})
	}
	return choices
}

// waivedByMistake reports whether a document demands a credential and then
// waives it nearly everywhere. Some exporters write an empty list for "as above".
func (d *document) waivedByMistake(all []*operation) bool {
	waivers := 0
	for _, op := range all {
		if own := op.get("security"); len(own.items()) > 0 {
			return false
		} else if own.exists() {
			waivers++
		}
	}
	mistake := waivers >= 10 && 10*waivers >= 9*len(all) && d.security(d.root.get("security")) != nil
	if mistake {
		d.warn(d.root.get("security"), "%d of %d operations waive this with an empty list; it is applied to them anyway", waivers, len(all))
	}
	return mistake
}

// Documents often list a credential as an ordinary parameter. These tell it by
// its name in snake case, and where that could be anything, by its description.
var (
	mainCredential   = regexp.MustCompile(`^(x_)?(authorization|api_?(key|token)|(access|auth|oauth|private)_?token|(\w+_)?subscription_key)$`)
	headerCredential = regexp.MustCompile(`(^|_)(auth|api_?(key|token)|(access|auth)_?token)$|^(x_)?token$`)
	otherCredential  = regexp.MustCompile(`(^|_)(client|api|app)_?secret$|._authorization$`)
	maybeCredential  = regexp.MustCompile(`^\w{0,4}(key|token)(_?id)?$`)
	saysCredential   = regexp.MustCompile(`(?i)^(\S+ ){0,4}(api|auth|authentication|authorization|licen[cs]e)[ _-]?(key|token)\b`)
)

// takeCredential reports whether a parameter holds a secret, and if so leaves it to the application.
func (d *document) takeCredential(op *operation, p *parameter) bool {
	i := slices.IndexFunc(d.api.Schemes, func(s ir.Scheme) bool {
		return s.In == p.In && (s.Key == p.Name || p.In == ir.InHeader && strings.EqualFold(s.Key, p.Name)) && !d.guessed[s.Name]
	})
	if i < 0 {
		scheme, ok := guessScheme(op, p)
		if !ok || slices.Contains(d.opts.NotSecret, p.Name) {
			return false
		}
		if i = slices.IndexFunc(d.api.Schemes, func(s ir.Scheme) bool { return s.In == p.In && s.Key == p.Name }); i < 0 {
			for d.hasScheme(scheme.Name) {
				scheme.Name += "_" + string(p.In)
			}
			i, d.api.Schemes = len(d.api.Schemes), append(d.api.Schemes, scheme)
			d.guessed[scheme.Name] = true
		}
	}
	op.http.Credentials = append(op.http.Credentials, ir.Credential{Scheme: d.api.Schemes[i].Name, Required: p.required})
	if d.api.Assumed && !d.api.Schemes[i].Secondary && d.guessed[d.api.Schemes[i].Name] {
		op.http.Security = nil // the document has now said where its credential goes
	}
	return true
}

func guessScheme(op *operation, p *parameter) (ir.Scheme, bool) {
	name := snake(p.Name)
	scheme := ir.Scheme{Name: p.Name, In: p.In, Key: p.Name}
	kind := p.at.get("schema").or(p.at).get("type").text()
	switch {
	case kind != "" && kind != "string":
		return scheme, false
	case p.In == ir.InPath:
		// In /keys/{api_key} it names what the call acts on.
		before, _, _ := strings.Cut(strings.ToLower(op.http.Path), "{"+strings.ToLower(p.Name)+"}")
		return scheme, strings.Contains(name, "api") && mainCredential.MatchString(name) && !strings.Contains(before, "key") && !strings.Contains(before, "token")
	case otherCredential.MatchString(name) && (p.In == ir.InHeader || !strings.HasSuffix(name, "authorization")):
		scheme.Secondary = true
		return scheme, true
	case p.In == ir.InHeader:
		return scheme, mainCredential.MatchString(name) || headerCredential.MatchString(name)
	}
	return scheme, mainCredential.MatchString(name) && name != "authorization" ||
		maybeCredential.MatchString(name) && saysCredential.MatchString(p.at.get("description").text())
}
