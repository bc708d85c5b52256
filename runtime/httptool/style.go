package httptool

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// A pair is one name and value of a query, a cookie or a form, as it is sent.
type pair struct{ name, value string }

func joinPairs(pairs []pair, between string) string {
	texts := make([]string, len(pairs))
	for i, p := range pairs {
		texts[i] = p.name + "=" + p.value
	}
	return strings.Join(texts, between)
}

// plain spells one value. Null is empty, and what no style covers is JSON.
func plain(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case json.Number:
		return ir.Canonical(v) // a model may write an integer as 1.0 or 1e3
	}
	return ir.JSON(v)
}

func isJSON(mediaType string) bool { return mentions(mediaType, "json") }

// inMediaType spells a value that has a media type in the place of a style.
func inMediaType(p ir.HTTPParam, v any) string {
	if isJSON(p.MediaType) {
		return ir.JSON(v)
	}
	return plain(v)
}

// pieces lists the escaped parts of a value: a list's items, or an object's
// keys and values, which explode joins with "=".
func pieces(v any, explode bool, esc func(string) string) []string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, esc(plain(item)))
		}
	case ir.Object:
		for _, m := range v {
			if key, value := esc(m.Key), esc(plain(m.Value)); explode {
				parts = append(parts, key+"="+value)
			} else {
				parts = append(parts, key, value)
			}
		}
	default:
		parts = []string{esc(plain(v))}
	}
	return parts
}

// delimiter returns what stands between the pieces of a value that is not exploded.
func delimiter(style string, esc func(string) string) string {
	switch style {
	case "spaceDelimited":
		return esc(" ")
	case "pipeDelimited":
		return esc("|")
	case "tabDelimited":
		return esc("\t")
	}
	return ","
}

// asText spells a parameter of a path or a header.
func asText(p ir.HTTPParam, v any, esc func(string) string) string {
	if p.MediaType != "" {
		return esc(inMediaType(p, v))
	}
	parts := pieces(v, p.Explode, esc)
	joined := strings.Join(parts, delimiter(p.Style, esc))
	_, isObject := v.(ir.Object)
	switch {
	case p.Style == "label" && p.Explode:
		return "." + strings.Join(parts, ".")
	case p.Style == "label":
		return "." + joined
	case p.Style != "matrix":
		return joined
	case joined == "":
		return ";" + esc(p.Name)
	case p.Explode && isObject:
		return ";" + strings.Join(parts, ";")
	case p.Explode:
		joined = strings.Join(parts, ";"+esc(p.Name)+"=")
	}
	return ";" + esc(p.Name) + "=" + joined
}

// asPairs spells a parameter of a query or a cookie, or a field of a form.
func asPairs(p ir.HTTPParam, v any, esc func(string) string) []pair {
	name, escValue := esc(p.Name), esc
	if p.AllowReserved {
		escValue = escapeUnsafe
	}
	items, isList := v.([]any)
	members, isObject := v.(ir.Object)
	var pairs []pair
	switch {
	case p.MediaType != "":
		return []pair{{name, esc(inMediaType(p, v))}}
	case p.Style == "deepObject":
		return bracketed(nil, p.Name, v, esc)
	case isList && (p.Explode || p.Style == ""):
		for _, item := range items {
			pairs = append(pairs, pair{name, escValue(plain(item))})
		}
	case isObject && p.Explode:
		for _, m := range members {
			member := ir.HTTPParam{Name: m.Key, Explode: true, AllowReserved: p.AllowReserved}
			if _, nested := m.Value.(ir.Object); nested {
				member.Style = "deepObject"
			}
			pairs = append(pairs, asPairs(member, m.Value, esc)...)
		}
	case p.Style == "":
		return []pair{{name, escValue(plain(v))}}
	default:
		return []pair{{name, strings.Join(pieces(v, false, escValue), delimiter(p.Style, esc))}}
	}
	return pairs
}

// bracketed spells a value as Stripe, Rails and PHP read it: a[b][0]=c. An
// empty list or object is an empty value, which is how they clear one.
func bracketed(pairs []pair, name string, v any, esc func(string) string) []pair {
	before := len(pairs)
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			pairs = bracketed(pairs, name+"["+strconv.Itoa(i)+"]", item, esc)
		}
	case ir.Object:
		for _, m := range v {
			pairs = bracketed(pairs, name+"["+m.Key+"]", m.Value, esc)
		}
	default:
		return append(pairs, pair{esc(name), esc(plain(v))})
	}
	if len(pairs) == before {
		pairs = append(pairs, pair{esc(name), ""})
	}
	return pairs
}

func verbatim(text string) string { return text }

// escape percent-encodes all but the characters that mean nothing in a URL.
func escape(text string) string { return escapeExcept(text, "") }

// escapeUnsafe keeps the reserved characters that cannot end a value of a query.
func escapeUnsafe(text string) string { return escapeExcept(text, "%:/?@!$'()*,=") }

// escapeLiteral keeps what a document's own path may hold.
func escapeLiteral(text string) string { return escapeExcept(text, "%:/@!$&'()*+,;=") }

func escapeExcept(text, keep string) string {
	var b strings.Builder
	for i := range len(text) {
		c := text[i]
		kept := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0 || strings.IndexByte(keep, c) >= 0
		if kept && c == '%' { // only as the start of an escape
			_, err := strconv.ParseUint(text[i+1:min(i+3, len(text))], 16, 8)
			kept = err == nil && i+3 <= len(text)
		}
		if kept {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}
