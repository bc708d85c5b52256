package validate_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

var seeds = []string{
	`{"a":[1,-2.5e3,true,null],"b":"\u00e9\\\" é","c":{}}`, `{"a" : 1 , "b\n":	[ ] }`, `"\ud83d\ude00"`, `{'a': None,}`, "```json{}```",
	`"` + strings.Repeat(`line\n\t\"quoted\" é `, 40) + `"`, `-0`, `1.0`, `9223372036854775807`, `0.1e1`, `01`, `1.`, `[1 2]`, `{"a":1,"a":1}`, `{,}`, `[,1]`,
}

func decodeAny(s *validate.Scanner, v *any) { *v = s.Any() }

// The scanner and the lenient parser read the same texts, as encoding/json does.
func FuzzParsers(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	schema := &validate.Schema{Source: `{}`}
	f.Fuzz(func(t *testing.T, text string) {
		for _, exact := range []bool{true, false} {
			got, mended, err := validate.Decode(text, schema, decodeAny, validate.Options{Exact: exact})
			if _, ok := errors.AsType[*validate.Feedback](err); ok {
				if exact && json.Valid([]byte(text)) && !refusedOnPurpose(err.Error()) {
					t.Fatalf("%q: %v", text, err)
				}
				continue
			}
			if err != nil || exact && mended != text || !json.Valid([]byte(mended)) {
				t.Fatalf("%q: %q, %v", text, mended, err)
			}
			var want any
			dec := json.NewDecoder(strings.NewReader(mended))
			dec.UseNumber()
			if err := dec.Decode(&want); err != nil || !reflect.DeepEqual(*got, want) {
				t.Fatalf("%q: got %v, want %v, %v", text, *got, want, err)
			}
		}
	})
}

func refusedOnPurpose(message string) bool {
	for _, cause := range []string{"appears twice", "UTF-8", "valid escape", "64-bit float", "levels of nesting"} {
		if strings.Contains(message, cause) {
			return true
		}
	}
	return false
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range append(seeds, `0.1`, `0.10000000000000000001`, `1000000.0000000000001`, `123456789.12345`, `-9223372036854775809`) {
		f.Add(seed)
	}
	floats := &validate.Schema{Source: `{"type":"number","minimum":0.1,"maximum":1e6}`}
	ints := &validate.Schema{Source: `{"type":"integer","minimum":-9223372036854775808,"maximum":9223372036854775807}`}
	f.Fuzz(func(t *testing.T, text string) {
		o := validate.Options{Exact: true}
		x, _, errFloat := validate.Decode(text, floats, func(s *validate.Scanner, v *float64) { *v = s.Float(0.1, 1e6) }, o)
		n, _, errInt := validate.Decode(text, ints, func(s *validate.Scanner, v *int64) { *v = s.Int64() }, o)
		for schema, err := range map[*validate.Schema]error{floats: errFloat, ints: errInt} {
			if _, want := schema.Check(text, o); (err == nil) != (want == nil) || errors.Is(err, validate.ErrDisagree) {
				t.Fatalf("%q: the decoder says %v, the schema %v", text, err, want)
			}
		}
		text = strings.TrimSpace(text)
		if want, _ := strconv.ParseFloat(text, 64); errFloat == nil && math.Float64bits(*x) != math.Float64bits(want) {
			t.Errorf("%s: got %v", text, *x)
		}
		if errInt == nil {
			if want, _ := new(big.Rat).SetString(text); want.Cmp(big.NewRat(*n, 1)) != 0 {
				t.Errorf("%s: got %v", text, *n)
			}
		}
	})
}

// Patterns that are matched by a loop agree with package regexp.
func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{`^ord_[a-z0-9]{8}$`, `^[a-z]*a$`, `^a?b*[ab]$`, `^\d+-\d{2,}$`, `^(?i)ab$`, `^[^x]+$`} {
		for _, text := range []string{"ord_abcd1234", "aa", "ab", "1-23", "AB", "é", ""} {
			f.Add(pattern, text)
		}
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := ir.CompilePattern(pattern)
		if err != nil || strings.ToValidUTF8(text+" "+pattern, "") != text+" "+pattern {
			return
		}
		_, err = validate.NewSchema(&ir.Schema{Pattern: pattern}).Check(ir.JSON(text), validate.Options{})
		if (err == nil) != re.MatchString(text) {
			t.Errorf("%q on %q: %v", pattern, text, err)
		}
	})
}

// Whatever the schema and the text, the answer is a valid value, feedback, or
// an error about the schema.
func FuzzCheck(f *testing.F) {
	for _, seed := range seeds {
		f.Add(`{"properties":{"a":{"oneOf":[{"$ref":"#"},{"type":"integer"}]}},"propertyNames":{"format":"email"},"items":{"not":{"format":"regex"}}}`, seed)
		f.Add(`{"anyOf":[{"format":"date-time"},{"format":"idn-hostname"},{"format":"uri"}],"type":"string"}`, seed)
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		schema := &validate.Schema{Source: source}
		mended, err := schema.Check(text, validate.Options{})
		if err == nil {
			_, err = schema.Check(mended, validate.Options{Exact: true})
		} else if !errors.Is(err, validate.ErrDisagree) && err.Error() != "" {
			return
		}
		if err != nil {
			t.Errorf("%s on %q: %q", source, text, err)
		}
	})
}
