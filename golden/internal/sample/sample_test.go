package sample_test

import (
	"math/rand/v2"
	"testing"

	"github.com/agentica-go/agentica/golden/internal/agree"
	"github.com/agentica-go/agentica/golden/internal/sample"
	"github.com/agentica-go/agentica/validate"
)

func FuzzDecoders(f *testing.F) {
	tools := sample.Tools()
	plain, special := agree.New(f, sample.PlainType, tools[0], true), agree.New(f, sample.SpecialType, tools[1], false)
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 20 {
		f.Add(plain.Text(random, i%2 == 1))
		f.Add(special.Text(random, i%2 == 1))
	}
	f.Add("```json\n{'name': 'a', 'small': '1', 'set': [1, 1.0,],}\n```")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := plain.Check(text); err != nil {
			t.Errorf("Plain: %v", err)
		}
		if _, err := special.Check(text); err != nil {
			t.Errorf("Special: %v", err)
		}
	})
}

func TestRandomValues(t *testing.T) {
	var tally agree.Tally
	agree.New(t, sample.PlainType, sample.Tools()[0], true).Run(t, 1, 500, &tally)
	agree.New(t, sample.SpecialType, sample.Tools()[1], false).Run(t, 1, 500, &tally)
	if tally.Accepted < 100 || tally.Refused < 100 {
		t.Errorf("the texts are too one-sided to show much: %+v", tally)
	}
}

func TestJudgeNoticesAWrongDecoder(t *testing.T) {
	for text, decoder := range map[string]func(*validate.Scanner, *sample.Plain){
		`{"name":""}`:  func(s *validate.Scanner, _ *sample.Plain) { s.Skip() },
		`{"name":"a"}`: func(s *validate.Scanner, _ *sample.Plain) { s.Refuse() },
		`{"name":"b"}`: func(s *validate.Scanner, v *sample.Plain) { sample.PlainType.Decoder(s, v); v.Large++ },
	} {
		typ := sample.PlainType
		typ.Decoder = decoder
		if _, err := agree.New(t, typ, sample.Tools()[0], true).Check(text); err == nil {
			t.Errorf("%s: no disagreement", text)
		}
	}
}
