package validate

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// numberEnd returns the offset after the JSON number at i, or i if none is there.
func numberEnd(text string, i int) int {
	start := i
	accept := func(a, b byte) bool {
		ok := i < len(text) && (text[i] == a || text[i] == b)
		if ok {
			i++
		}
		return ok
	}
	digits := func() bool {
		from := i
		for i < len(text) && text[i]-'0' < 10 {
			i++
		}
		return i > from
	}
	accept('-', '-')
	if !accept('0', '0') && !digits() || accept('.', '.') && !digits() {
		return start
	}
	if accept('e', 'E') {
		if accept('+', '-'); !digits() {
			return start
		}
	}
	return i
}

// moderate reports whether a number fits a float64 and is cheap to compute with exactly.
func moderate(number string) bool {
	const most = 400 // digits, and size of the exponent
	e := strings.IndexAny(number, "eE")
	if e < 0 && len(number) < 300 {
		return true
	}
	if e >= 0 {
		if exp, err := strconv.Atoi(number[e+1:]); err != nil || exp < -most || exp > most {
			return false
		}
	}
	_, err := strconv.ParseFloat(number, 64)
	return err == nil && len(number) <= most
}

// Number reads a number as it is spelled.
func (s *Scanner) Number() json.Number {
	number := s.text[s.pos:numberEnd(s.text, s.pos)]
	if number == "" || !moderate(number) {
		s.Refuse()
		return "0"
	}
	s.pos += len(number)
	return json.Number(number)
}

// digitRun adds the digits from i on to n, and returns the offset after them.
func digitRun(text string, i int, n int64) (int, int64) {
	for ; uint(i) < uint(len(text)); i++ {
		digit := text[i] - '0'
		if digit > 9 {
			break
		}
		n = n*10 + int64(digit)
	}
	return i, n
}

// short reads a number of at most 15 digits with no exponent, which is nearly
// every number. For any other it does not move.
func (s *Scanner) short() (float64, bool) {
	text, start, sign, scale := s.text, s.pos, 1.0, 0
	if s.peek() == '-' {
		start, sign = start+1, -1
	}
	i, digits := digitRun(text, start, 0)
	if i == start || i > start+1 && text[start] == '0' {
		return 0, false
	}
	if point := i; uint(i) < uint(len(text)) && text[i] == '.' {
		i, digits = digitRun(text, point+1, digits)
		if scale = i - point - 1; scale == 0 {
			return 0, false
		}
	}
	if i-start > 15 || uint(i) < uint(len(text)) && text[i]|0x20 == 'e' {
		return 0, false
	}
	s.pos = i
	return sign * float64(digits) / powersOfTen[scale], true // both are exact, so the quotient is rounded once
}

// natural reads up to 18 plain digits. For any other number it does not move.
func (s *Scanner) natural() (int64, bool) {
	text, start := s.text, s.pos
	i, n := digitRun(text, start, 0)
	if i == start || i > start+18 || i > start+1 && text[start] == '0' || uint(i) < uint(len(text)) && (text[i] == '.' || text[i]|0x20 == 'e') {
		return 0, false
	}
	s.pos = i
	return n, true
}

// integer reads a whole number, however spelled, and returns its plain digits.
func (s *Scanner) integer() string {
	number := string(s.Number())
	if number == "-0" || strings.ContainsAny(number, ".eE") {
		return ir.ParseDecimal(number).String()
	}
	return number
}

// Int64 reads any whole number that fits an int64.
func (s *Scanner) Int64() int64 { return s.Int(math.MinInt64, math.MaxInt64) }

// Int reads a whole number within the bounds. As in JSON Schema, 1.0 is one.
func (s *Scanner) Int(least, most int64) int64 {
	n, ok := s.natural()
	var err error
	if !ok {
		n, err = strconv.ParseInt(s.integer(), 10, 64)
	}
	s.Check(err == nil && least <= n && n <= most)
	return n
}

// Uint is [Scanner.Int] for bounds that an int64 cannot hold.
func (s *Scanner) Uint(least, most uint64) uint64 {
	digits, ok := s.natural()
	n, err := uint64(digits), error(nil)
	if !ok {
		n, err = strconv.ParseUint(s.integer(), 10, 64)
	}
	s.Check(err == nil && least <= n && n <= most)
	return n
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Float64 reads any number.
func (s *Scanner) Float64() float64 { return s.Float(math.Inf(-1), math.Inf(1)) }

// Float reads a number within the bounds, which stand for their shortest
// decimal spellings and are compared exactly.
func (s *Scanner) Float(least, most float64) float64 {
	if f, ok := s.short(); ok {
		s.Check(least <= f && f <= most) // 15 digits survive a float64, so a tie is a true one
		return f
	}
	n := s.Number()
	f, _ := n.Float64()
	tie := func() int { return ir.CompareNumbers(n, json.Number(strconv.FormatFloat(f, 'e', -1, 64))) }
	s.Check((least < f || least == f && tie() >= 0) && (f < most || f == most && tie() <= 0))
	return f
}

// A Range holds the rules on a number that [Scanner.Int] and [Scanner.Float] do not take.
type Range struct {
	Min, Max, Above, Below, MultipleOf json.Number
	Whole                              bool
}

// InRange refuses unless the next value is a number that keeps the rules. It does not move.
func (s *Scanner) InRange(r Range) {
	start := s.pos
	n := s.Number()
	d := ir.ParseDecimal(string(n))
	order := func(bound json.Number) int { return d.Compare(ir.ParseDecimal(string(bound))) }
	s.Check((r.Min == "" || order(r.Min) >= 0) && (r.Max == "" || order(r.Max) <= 0) &&
		(r.Above == "" || order(r.Above) > 0) && (r.Below == "" || order(r.Below) < 0) &&
		(!r.Whole || d.IsInteger()) && (r.MultipleOf == "" || divides(r.MultipleOf, n)))
	s.rewind(start)
}

func divides(step, n json.Number) bool {
	a, okA := new(big.Rat).SetString(string(n))
	b, okB := new(big.Rat).SetString(string(step))
	return okA && okB && a.Quo(a, b).IsInt()
}

// Float32 reads a number that the caller knows to fit a float32.
func (s *Scanner) Float32() float32 {
	f, _ := strconv.ParseFloat(string(s.Number()), 32)
	return float32(f)
}

// Fit returns n as an int. That it does not fit is a fault only on a 32-bit machine.
func (s *Scanner) Fit(n int64) int {
	if int64(int(n)) != n {
		s.unreadable(Fault{Expected: "an integer that fits 32 bits"})
	}
	return int(n)
}

// IntEnum returns n, and refuses unless it is one of the values.
func (s *Scanner) IntEnum(n int64, values ...int64) int64 {
	s.Check(slices.Contains(values, n))
	return n
}
