package ir_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentica-go/agentica/ir"
)

func parse(t testing.TB, text string) any {
	t.Helper()
	v, err := ir.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestParseKeepsOrderAndSpelling(t *testing.T) {
	const text = `{"z":1.50,"a":[9007199254740993,null,"<\"é\">\n"],"m":{}}`
	if got := ir.JSON(parse(t, "\ufeff "+text+"\r\n")); got != text {
		t.Errorf("got %s", got)
	}
}

func TestParseNamesTheLine(t *testing.T) {
	_, err := ir.ParseJSON([]byte("{\n\"a\": 1,\n}"))
	if err == nil || !strings.HasPrefix(err.Error(), "line 3:") {
		t.Errorf("got %v", err)
	}
}

func FuzzParseJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,true,null],"b":"\u00e9\\\""}`, `[]`, `"\ud83d\ude00"`, `0`, `{"a":1,"a":2}`, `{`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := ir.ParseJSON(data)
		if err != nil || !utf8.Valid(data) {
			return
		}
		decode := func(data []byte) (v any) {
			dec := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
			dec.UseNumber()
			if err := dec.Decode(&v); err != nil {
				t.Fatalf("%q: %v", data, err)
			}
			return v
		}
		for _, printed := range [][]byte{ir.AppendJSON(nil, v), ir.Indent(v)} {
			if !reflect.DeepEqual(decode(printed), decode(data)) {
				t.Errorf("%q became %q", data, printed)
			}
		}
	})
}

func TestDecimalAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	number := func() string {
		text := []string{"", "-"}[r.IntN(2)] + []string{"0", "1", "10", "12", "120"}[r.IntN(5)] + []string{"", ".0", ".2", ".020", ".12"}[r.IntN(5)]
		if r.IntN(2) == 0 {
			text += fmt.Sprint("e", []int{-60, -2, -1, 0, 1, 2, 60}[r.IntN(7)])
		}
		return text
	}
	rat := func(text string) *big.Rat {
		v, _ := new(big.Rat).SetString(text)
		return v
	}
	for range 20000 {
		a, b := number(), number()
		d := ir.ParseDecimal(a)
		if d.Compare(ir.ParseDecimal(b)) != rat(a).Cmp(rat(b)) || d.IsInteger() != rat(a).IsInt() ||
			!json.Valid([]byte(d.String())) || rat(d.String()).Cmp(rat(a)) != 0 {
			t.Fatalf("%s against %s: %s", a, b, d)
		}
	}
}

func TestEqual(t *testing.T) {
	if !ir.Equal(parse(t, `{"a":1.0,"b":[1e2]}`), parse(t, `{"b":[100],"a":1}`)) {
		t.Error("order and spelling count")
	}
	for _, pair := range [][2]string{{`1`, `"1"`}, {`0`, `false`}, {`9007199254740993`, `9007199254740992`}, {`[1,2]`, `[2,1]`}} {
		if ir.Equal(parse(t, pair[0]), parse(t, pair[1])) {
			t.Errorf("%s equals %s", pair[0], pair[1])
		}
	}
}
