// Decode times bytes to validated struct: generated decoders beside ogen's, and
// beside encoding/json with jsonschema/v6.
package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/go-faster/jx"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentica-go/agentica/bench/decode/ogen"
	"github.com/agentica-go/agentica/bench/decode/orders"
	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/runtime/tool"
)

//go:generate go tool ogen -loglevel error -config payloads/ogen.yml -target ogen -package ogen -clean payloads/openapi.json

//go:embed payloads/*.json
var payloads embed.FS

// A race is one payload with each contender's way to decode it.
type race struct {
	name                string
	ours, ogen, generic func() error
}

func newRace[T, O any, P interface {
	*O
	Decode(*jx.Decoder) error
	Validate() error
}](name string, typ tool.Type[T]) race {
	data := must(payloads.ReadFile("payloads/" + name + ".json"))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	source := must(payloads.ReadFile("payloads/" + name + ".schema.json"))
	check(compiler.AddResource(name, must(jsonschema.UnmarshalJSON(bytes.NewReader(source)))))
	schema := must(compiler.Compile(name))

	var want T
	check(json.Unmarshal(data, &want))
	if !reflect.DeepEqual(must(typ.Decode(data)), want) {
		log.Fatalf("%s: our value is not encoding/json's", name)
	}
	return race{
		name: name,
		ours: func() error {
			_, err := typ.Decode(data)
			return err
		},
		ogen: func() error {
			v := P(new(O))
			if err := v.Decode(jx.DecodeBytes(data)); err != nil {
				return err
			}
			return v.Validate()
		},
		generic: func() error {
			tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
			if err != nil {
				return err
			}
			if err := schema.Validate(tree); err != nil {
				return err
			}
			return json.Unmarshal(data, new(T))
		},
	}
}

// medians times the contenders in turn, many times over, so that noise falls on all alike.
func medians(contenders ...func() error) []time.Duration {
	const rounds, slice = 21, 40 * time.Millisecond
	times := make([][]time.Duration, len(contenders))
	for range rounds {
		for i, run := range contenders {
			start, calls := time.Now(), 0
			for batch := 1; time.Since(start) < slice; batch += 1 + batch/8 {
				for range batch {
					check(run())
				}
				calls += batch
			}
			times[i] = append(times[i], time.Since(start)/time.Duration(calls))
		}
	}
	middle := make([]time.Duration, len(times))
	for i := range times {
		middle[i] = slices.Sorted(slices.Values(times[i]))[rounds/2]
	}
	return middle
}

func main() {
	races := []race{
		newRace[orders.Search, ogen.Search]("small", orders.SearchType),
		newRace[orders.Order, ogen.Order]("medium", orders.OrderType),
		newRace[orders.Batch, ogen.Batch]("large", orders.BatchType),
		newRace[orders.File, ogen.File]("text", orders.FileType),
	}
	table := report.New("decode: bytes to validated struct")
	product := 1.0
	for _, r := range races {
		t := medians(r.ours, r.ogen, r.generic)
		row := func(peer string, theirs time.Duration) report.Row {
			return report.Row{Name: r.name, Ours: t[0].String(), Peer: fmt.Sprint(peer, " ", theirs), Value: float64(theirs) / float64(t[0]), Unit: "x"}
		}
		table.Note(row("ogen", t[1]))
		product *= row("ogen", t[1]).Value
		if generic := row("encoding/json + jsonschema/v6", t[2]); r.name == "text" {
			table.Note(generic)
		} else {
			table.AtLeast(generic, 25)
		}
	}
	table.AtLeast(report.Row{Name: "geometric mean", Peer: "ogen", Value: math.Pow(product, 1/float64(len(races))), Unit: "x"}, 2)
	check(table.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
