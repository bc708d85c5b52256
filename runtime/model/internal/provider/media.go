package provider

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"strings"
	"unicode/utf8"

	"github.com/agentica-go/agentica/runtime/model"
)

// media returns the part as the vendor can take it, or else a placeholder and false.
func (b *Base) media(part model.Part) (model.Part, bool) {
	m := *part.Media
	m.Type, _, _ = mime.ParseMediaType(m.Type)
	switch {
	case part.Kind == model.KindFile && m.URL == "" && textual(m.Type) && utf8.Valid(m.Data):
		// Every model reads text, while few APIs take a text file.
		return model.Text(fmt.Sprintf("The file %q:\n\n%s", m.Name, m.Data)), true
	case len(m.Data) > 0 && m.Type != "":
		m.URL = ""
	case len(m.Data) > 0 || m.URL == "":
		return placeholder(part), false
	}
	if !b.Accepts(part.Kind, &m) {
		return placeholder(part), false
	}
	return model.Part{Kind: part.Kind, Media: &m}, true
}

func textual(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") ||
		strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "yaml")
}

func placeholder(part model.Part) model.Part {
	form := ""
	if len(part.Media.Data) == 0 {
		form = ", without data"
	}
	return model.Text(fmt.Sprintf("[%s: %s%s]", part.Kind, cmp.Or(part.Media.Type, "no media type"), form))
}

// Base64 returns the media's data in base64.
func Base64(m *model.Media) string { return base64.StdEncoding.EncodeToString(m.Data) }

// URL returns the media's address, or its data as a data: URL.
func URL(m *model.Media) string {
	if m.URL != "" {
		return m.URL
	}
	return "data:" + m.Type + ";base64," + Base64(m)
}
