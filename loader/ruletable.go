package loader

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentica-go/agentica/ir"
)

// builtinRules are the rules that go-playground/validator has without registration.
var builtinRules = strings.Fields(`
	dive keys endkeys omitempty omitnil omitzero structonly nostructlevel iscolor country_code eu_country_code
	required required_if required_unless skip_unless required_with required_with_all required_without required_without_all
	excluded_if excluded_unless excluded_with excluded_with_all excluded_without excluded_without_all isdefault
	len min max eq eq_ignore_case ne ne_ignore_case lt lte gt gte eqfield eqcsfield necsfield gtcsfield gtecsfield
	ltcsfield ltecsfield nefield gtefield gtfield ltefield ltfield fieldcontains fieldexcludes
	alpha alphaspace alphanum alphanumspace alphaunicode alphanumunicode boolean numeric number hexadecimal hexcolor
	rgb rgba hsl hsla cmyk e164 email url http_url https_url uri origin urn_rfc8141 urn_rfc2141 file filepath
	base32 base64 base64url base64rawurl contains containsany containsrune excludes excludesall excludesrune
	startswith endswith startsnotwith endsnotwith image mimetype isbn isbn10 isbn13 issn eth_addr eth_addr_checksum
	btc_addr btc_addr_bech32 uuid uuid3 uuid4 uuid5 uuid7 uuid_rfc4122 uuid3_rfc4122 uuid4_rfc4122 uuid5_rfc4122 ulid
	md4 md5 sha256 sha384 sha512 ripemd128 ripemd160 tiger128 tiger160 tiger192 ascii printascii multibyte datauri
	latitude longitude ssn ipv4 ipv6 ip cidrv4 cidrv6 cidr tcp4_addr tcp6_addr tcp_addr udp4_addr udp6_addr udp_addr
	ip4_addr ip6_addr ip_addr unix_addr uds_exists mac hostname hostname_rfc1123 hostname_label fqdn unique
	oneof oneofci noneof noneofci html html_encoded url_encoded dir dirpath json jwt hostname_port port lowercase uppercase
	datetime timezone iso3166_1_alpha2 iso3166_1_alpha2_eu iso3166_1_alpha3 iso3166_1_alpha3_eu iso3166_1_alpha_numeric
	iso3166_1_alpha_numeric_eu iso3166_2 iso4217 iso4217_numeric bcp47_language_tag bcp47_strict_language_tag
	postcode_iso3166_alpha2 postcode_iso3166_alpha2_field bic_iso_9362_2014 bic semver dns_rfc1035_label credit_card cve
	luhn_checksum mongodb mongodb_connection_string cron spicedb ein duration validateFn`)

var (
	// rulePatterns say their rules exactly.
	rulePatterns = map[string]string{
		"alpha": `^[a-zA-Z]+$`, "alphanum": `^[a-zA-Z0-9]+$`, "number": `^[0-9]+$`, "numeric": `^[-+]?[0-9]+(\.[0-9]+)?$`,
		"hexadecimal": `^(0[xX])?[0-9a-fA-F]+$`, "e164": `^\+?[1-9][0-9]{7,14}$`, "printascii": `^[ -~]*$`,
		"uuid4": `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`,
	}
	// ruleFormats tell a model what to send, but differ from their rules at the edges.
	ruleFormats = map[string]string{
		"email": "email", "url": "uri", "http_url": "uri", "https_url": "uri", "ipv4": "ipv4", "ipv6": "ipv6",
		"datetime=" + time.DateOnly: "date", "datetime=" + time.RFC3339: "date-time",
	}
	oneOfValues = regexp.MustCompile(`'[^']*'|\S+`)
)

// translateRule returns the keywords of one rule on a value described by s,
// if there are any, and whether they say all that the rule does.
func translateRule(name, param string, s *ir.Schema) (c *ir.Schema, exact bool, err error) {
	switch kind := s.Go.Kind; {
	case slices.Contains([]string{"min", "max", "len", "gt", "gte", "lt", "lte"}, name), name == "eq" && kind >= ir.GoSlice:
		return boundRule(name, param, s.Go)
	case name == "oneof" && kind != ir.GoFloat && kind != ir.GoBool, name == "eq", name == "ne":
		if kind > ir.GoString {
			return nil, false, nil
		}
		return valuesRule(name, param, s.Go)
	case name == "oneof":
		return nil, false, errors.New("the validator takes it only for strings and integers")
	case name == "unique" && param == "" && (kind == ir.GoSlice || kind == ir.GoArray):
		if items := s.Items.Target().Go; items.Kind <= ir.GoString && items.Kind != ir.GoFloat {
			return &ir.Schema{UniqueItems: true}, true, nil
		}
	case kind == ir.GoString:
		c, exact = stringRule(name, param)
	}
	return c, exact, nil
}

func stringRule(name, param string) (c *ir.Schema, exact bool) {
	literal := regexp.QuoteMeta(param)
	switch name {
	case "uuid":
		return &ir.Schema{Format: "uuid"}, true
	case "startswith":
		return &ir.Schema{Pattern: "^" + literal}, true
	case "endswith":
		return &ir.Schema{Pattern: literal + "$"}, true
	case "contains":
		return &ir.Schema{Pattern: literal}, true
	}
	if format := ruleFormats[strings.TrimSuffix(name+"="+param, "=")]; format != "" {
		return &ir.Schema{Format: format}, false
	}
	return &ir.Schema{Pattern: rulePatterns[name]}, rulePatterns[name] != ""
}

// ruleValue reads a parameter as the validator does for a value held so.
func ruleValue(text string, held *ir.Go) (any, error) {
	switch held.Kind {
	case ir.GoString:
		return text, nil
	case ir.GoBool:
		return strconv.ParseBool(text)
	case ir.GoFloat:
		f, err := strconv.ParseFloat(text, held.Bits)
		if err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
			return nil, errors.New("want a number")
		}
		return json.Number(strconv.FormatFloat(f, 'f', -1, held.Bits)), nil
	case ir.GoUint:
		n, err := strconv.ParseUint(text, 0, 64)
		if err != nil {
			return nil, errors.New("want a whole number that is not negative")
		}
		return json.Number(strconv.FormatUint(n, 10)), nil
	}
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		return nil, errors.New("want a whole number")
	}
	return json.Number(strconv.FormatInt(n, 10)), nil
}

func valuesRule(name, param string, held *ir.Go) (*ir.Schema, bool, error) {
	texts := []string{param}
	if name == "oneof" {
		texts = oneOfValues.FindAllString(param, -1)
		for i, text := range texts {
			texts[i] = strings.ReplaceAll(text, "'", "")
		}
	}
	c := &ir.Schema{Enum: []any{}}
	for _, text := range texts {
		v, err := ruleValue(text, held)
		if err != nil {
			return nil, false, err
		}
		if !slices.Contains(c.Enum, v) {
			c.Enum = append(c.Enum, v)
		}
	}
	if name == "ne" {
		c = &ir.Schema{Rare: ir.Rare{Not: c}}
	}
	return c, true, nil
}

func boundRule(name, param string, held *ir.Go) (*ir.Schema, bool, error) {
	c := &ir.Schema{}
	lower, upper := name != "max" && name[:2] != "lt", name != "min" && name[:2] != "gt"
	strict := name == "gt" || name == "lt"
	var least, most **int
	switch held.Kind {
	case ir.GoString:
		least, most = &c.MinLength, &c.MaxLength
	case ir.GoSlice, ir.GoArray:
		least, most = &c.MinItems, &c.MaxItems
	case ir.GoMap:
		least, most = &c.MinProperties, &c.MaxProperties
	case ir.GoInt, ir.GoUint, ir.GoFloat:
		v, err := ruleValue(param, held)
		n, _ := v.(json.Number)
		low, high := &c.Minimum, &c.Maximum
		if strict {
			low, high = &c.ExclusiveMinimum, &c.ExclusiveMaximum
		}
		if lower {
			*low = n
		}
		if upper {
			*high = n
		}
		return c, true, err
	case ir.GoBool, ir.GoStruct:
		return nil, false, errors.New("the value has neither a size nor an order")
	default:
		return nil, false, nil
	}
	size, err := strconv.ParseInt(param, 0, 32)
	step := 0
	if strict {
		step = 1
	}
	if err != nil || upper && int(size) < step {
		return nil, false, errors.New("want a length that a value can have")
	}
	if lower {
		*least = new(max(0, int(size)+step))
	}
	if upper {
		*most = new(int(size) - step)
	}
	return c, true, nil
}

// acceptsZero reports whether keywords that came from rules accept a kind's zero value.
func acceptsZero(c *ir.Schema, kind ir.Kind) bool {
	sign := func(n json.Number) int { return ir.CompareNumbers(n, "0") }
	positive := func(n *int) bool { return n != nil && *n > 0 }
	pattern, err := ir.CompilePattern(c.Pattern)
	return err == nil && pattern.MatchString("") && c.Format == "" &&
		!positive(c.MinLength) && (kind == ir.GoArray || !positive(c.MinItems)) && !positive(c.MinProperties) &&
		sign(c.Minimum) <= 0 && sign(c.Maximum) >= 0 &&
		(c.ExclusiveMinimum == "" || sign(c.ExclusiveMinimum) < 0) && (c.ExclusiveMaximum == "" || sign(c.ExclusiveMaximum) > 0) &&
		(c.Enum == nil || slices.ContainsFunc(c.Enum, func(v any) bool { return ir.Equal(v, kind.Zero()) })) &&
		(c.Not == nil || !acceptsZero(c.Not, kind)) &&
		!slices.ContainsFunc(c.AllOf, func(c *ir.Schema) bool { return !acceptsZero(c, kind) })
}

// notZero returns the plainest keywords that refuse the zero of s, beside those in c.
func notZero(c, s *ir.Schema) *ir.Schema {
	zero := s.Go.Kind.Zero()
	values := c.Enum
	if values == nil {
		values = s.Enum
	}
	switch {
	case values != nil:
		return &ir.Schema{Enum: slices.DeleteFunc(slices.Clone(values), func(v any) bool { return ir.Equal(v, zero) })}
	case s.Go.Kind == ir.GoBool:
		return &ir.Schema{Enum: []any{true}}
	case s.Go.Kind == ir.GoString:
		return &ir.Schema{MinLength: new(1)}
	case s.Minimum == "0" || c.Minimum == "0":
		return &ir.Schema{ExclusiveMinimum: "0"}
	}
	return &ir.Schema{Rare: ir.Rare{Not: &ir.Schema{Enum: []any{zero}}}}
}

// orZero widens keywords to the zero of s, which omitempty excuses.
func orZero(c, s *ir.Schema) *ir.Schema {
	zero := s.Go.Kind.Zero()
	if zero == nil {
		return c
	}
	wider := c.Clone()
	switch {
	case c.Enum != nil:
		wider.Enum = append(wider.Enum, zero)
	case c.MinLength != nil && *c.MinLength == 1:
		wider.MinLength = nil
	case c.ExclusiveMinimum == "0" && c.Minimum == "", c.Minimum == "1" && s.Types == ir.Integer:
		wider.Minimum, wider.ExclusiveMinimum = "0", ""
	}
	if acceptsZero(wider, s.Go.Kind) {
		return wider
	}
	c.Types = s.Types
	return &ir.Schema{AnyOf: []*ir.Schema{c, {Types: s.Types, Const: &ir.Literal{Value: zero}}}}
}
