package rules

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// wanted says what a rule expects, with % for its parameter.
var wanted = map[string]string{
	"required": "a value that is not empty", "isdefault": "no value", "unique": "items that all differ",
	"email": "an email address", "url": "an absolute URL", "http_url": "an http or https URL", "https_url": "an https URL", "uri": "a URI",
	"ip": "an IP address", "ipv4": "an IPv4 address", "ipv6": "an IPv6 address", "cidr": "an IP network in CIDR notation",
	"hostname": "a host name", "hostname_rfc1123": "a host name", "fqdn": "a fully qualified domain name", "hostname_port": "a host and port",
	"datetime": "a time written like %", "timezone": `a time zone such as "Europe/Oslo"`, "semver": `a version such as "1.4.0"`,
	"iso3166_1_alpha2": `a country code such as "NO"`, "iso4217": `a currency code such as "EUR"`, "bcp47_language_tag": `a language tag such as "en-GB"`,
	"latitude": "a latitude", "longitude": "a longitude", "json": "JSON text", "base64": "base64 text", "ascii": "ASCII text",
	"lowercase": "text in lower case", "uppercase": "text in upper case",
	"oneof": "one of %", "oneofci": "one of %", "noneof": "none of %", "eq": "%", "ne": "anything but %",
	"excludes": "text without %", "excludesall": "text without any of the characters %", "containsany": "text with one of the characters %",
}

// comparisons holds the rules that compare with a parameter or, with "field" after their name, a field.
var comparisons = map[string]string{
	"min": "at least", "gte": "at least", "max": "at most", "lte": "at most", "gt": "more than", "lt": "less than",
	"len": "exactly", "eq": "the same as", "ne": "something other than",
}

// conditions holds the endings of required_ and excluded_ rules, with % for the fields that they name.
var conditions = map[string]struct{ when, joint string }{
	"if": {"when %", " and "}, "unless": {"unless %", " and "},
	"with": {"together with %", " or "}, "with_all": {"together with %", " and "},
	"without": {"when % is missing", " or "}, "without_all": {"when % are all missing", " and "},
}

// explain says what a failed rule wanted, without Go names.
func (k Keys) explain(failure validator.FieldError) validate.Fault {
	rule, param := failure.Tag(), failure.Param()
	verb, ending, _ := strings.Cut(rule, "_")
	if c, ok := conditions[ending]; ok && (verb == "required" || verb == "excluded") {
		when := strings.Replace(c.when, "%", strings.Join(k.subjects(ending, param), c.joint), 1)
		return validate.Fault{Reason: map[string]string{"required": "required ", "excluded": "not allowed "}[verb] + when}
	}
	if stem, ok := strings.CutSuffix(rule, "field"); ok && comparisons[strings.TrimSuffix(stem, "cs")] != "" {
		return validate.Fault{Expected: comparison(strings.TrimSuffix(stem, "cs"), k.key(param), failure.Type())}
	}
	if text, ok := wanted[rule]; ok {
		return validate.Fault{Expected: strings.Replace(text, "%", param, 1)}
	}
	if comparisons[rule] != "" {
		switch failure.Kind() {
		case reflect.String, reflect.Slice, reflect.Array, reflect.Map:
			return validate.Fault{Expected: "a length of " + comparisons[rule] + " " + param}
		case reflect.Struct:
			param = "now"
		}
		return validate.Fault{Expected: comparison(rule, param, failure.Type())}
	}
	// Alternatives come as one rule, with their parameters in it.
	if param != "" && !strings.Contains(rule, "|") {
		rule += "=" + param
	}
	alternatives := strings.Split(rule, "|")
	for i, alternative := range alternatives {
		name, param, has := strings.Cut(alternative, "=")
		if _, isField := k[param]; isField || has && (strings.Contains(name, "field") || name == "validateFn" || conditional(name)) {
			alternative = name + "=" + strings.Trim(k.key(param), `"`)
		}
		alternatives[i] = ir.JSON(alternative)
	}
	return validate.Fault{Expected: "a value that passes the rule " + strings.Join(alternatives, " or ")}
}

func conditional(rule string) bool {
	return strings.HasPrefix(rule, "required_") || strings.HasPrefix(rule, "excluded_")
}

func comparison(rule, other string, t reflect.Type) string {
	times := map[string]string{"gt": "after", "gte": "not before", "min": "not before", "lt": "before", "lte": "not after", "max": "not after"}
	if t == reflect.TypeFor[time.Time]() && times[rule] != "" {
		return "a time " + times[rule] + " " + other
	}
	return comparisons[rule] + " " + other
}

// subjects spells the parameter of a conditional rule: fields, or pairs of a field and its value.
func (k Keys) subjects(ending, param string) (list []string) {
	pairs, quoted := ending == "if" || ending == "unless", false
	words := strings.FieldsFunc(param, func(r rune) bool {
		quoted = quoted != (r == '\'')
		return r == ' ' && !quoted
	})
	for i, word := range words {
		if pairs && i%2 == 1 {
			list[len(list)-1] += " is " + word
		} else {
			list = append(list, k.key(word))
		}
	}
	return list
}

// key returns, as JSON, the key of a field that a rule names.
func (k Keys) key(field string) string {
	if key, ok := k[field]; ok {
		return ir.JSON(key)
	}
	for _, path := range slices.Sorted(maps.Keys(k)) {
		if strings.HasSuffix(path, "."+field) {
			return ir.JSON(k[path])
		}
	}
	return "a related value"
}
