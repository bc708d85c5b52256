// This program makes the calls in calls.json, and prints what a model would read for each.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"log"
	"os"

	"github.com/agentica-go/agentica/runtime/tool"
)

//go:embed calls.json
var script []byte

func main() {
	var calls []struct{ Package, Tool, Arguments string }
	if err := json.Unmarshal(script, &calls); err != nil {
		log.Fatal(err)
	}
	ctx := tool.WithHost(tool.WithHost(context.Background(), "user", "ada"), "tenant", 7)
	var answers []string
	for _, c := range calls {
		registry, err := tool.NewRegistry(sets[c.Package])
		if err != nil {
			log.Fatal(err)
		}
		d := tool.Dispatcher{Registry: registry}
		result := d.Dispatch(ctx, tool.Request{ID: "1", Name: c.Tool, Arguments: c.Arguments})
		answer := result.Text()
		if f := result.Failure; f != nil && f.Feedback != nil {
			answer = f.Feedback.Error()
		} else if f != nil && f.Kind == tool.Broken {
			log.Fatalf("%v: %v", c, f.Err)
		}
		answers = append(answers, answer)
	}
	if err := json.NewEncoder(os.Stdout).Encode(answers); err != nil {
		log.Fatal(err)
	}
}
