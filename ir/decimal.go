package ir

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// A Decimal is a JSON number, held exactly. Its cost does not depend on its
// exponent, and equal numbers are ==.
type Decimal struct {
	sign   int
	digits string // without leading or trailing zeros
	point  int    // the value is 0.digits × 10^point
}

// ParseDecimal reads a number in JSON's syntax.
func ParseDecimal(text string) Decimal {
	d := Decimal{sign: 1}
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		d.sign, text = -1, rest
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exp, _ := strconv.ParseInt(text[i+1:], 10, 30) // saturates, far beyond any use
		d.point, text = int(exp), text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return Decimal{}
	}
	d.point += len(digits) - len(fraction)
	d.digits = strings.TrimRight(digits, "0")
	return d
}

// IsInteger reports whether d is a whole number.
func (d Decimal) IsInteger() bool { return d.point >= len(d.digits) }

// Compare returns -1, 0 or 1 as d is below, at or above e.
func (d Decimal) Compare(e Decimal) int {
	if d.sign != e.sign {
		return cmp.Compare(d.sign, e.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.point, e.point), cmp.Compare(d.digits, e.digits))
}

// String spells d in JSON's syntax, with an exponent only where the plain form is long.
func (d Decimal) String() string {
	const plain = 40
	sign := ""
	if d.sign < 0 {
		sign = "-"
	}
	switch {
	case d.sign == 0:
		return "0"
	case d.point > plain || d.point < -plain:
		return sign + d.digits + "e" + strconv.Itoa(d.point-len(d.digits))
	case d.IsInteger():
		return sign + d.digits + strings.Repeat("0", d.point-len(d.digits))
	case d.point > 0:
		return sign + d.digits[:d.point] + "." + d.digits[d.point:]
	}
	return sign + "0." + strings.Repeat("0", -d.point) + d.digits
}

// CompareNumbers compares two JSON numbers exactly.
func CompareNumbers(a, b json.Number) int {
	return ParseDecimal(string(a)).Compare(ParseDecimal(string(b)))
}
