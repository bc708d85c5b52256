package selector_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/selector"
)

// listed returns the names in a request's list of tools.
func listed(req *model.Request) []string {
	_, list, _ := strings.Cut(req.System, "\n\n")
	var names []string
	for _, m := range regexp.MustCompile(`(?m)^(\S+):`).FindAllStringSubmatch(list, -1) {
		names = append(names, m[1])
	}
	return names
}

// favouring returns a scripted model that picks, of its favourites, those it is shown.
func favouring(favourites ...string) *modeltest.Script {
	step := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		picks := slices.DeleteFunc(slices.Clone(favourites), func(name string) bool { return !slices.Contains(listed(req), name) })
		if len(picks) == 0 {
			picks = []string{"NONE"}
		}
		return modeltest.Say(strings.Join(picks, "\n")).WithUsage(model.Usage{Input: 10})(ctx, req)
	})
	return modeltest.New(slices.Repeat([]modeltest.Step{step}, 10)...)
}

func TestModelReadsGroupsThenTheirPicks(t *testing.T) {
	m := favouring("ship", "wetter", "get_ticket", "close_ticket")
	ix := index(t, selector.ByModel(m, selector.WithGroups(6, 20)), catalogue())
	got := search(t, ix, selector.Query{
		Text: "send it", Earlier: []string{"I have a parcel"}, Used: []string{"wetter"}, Limit: 2,
		Allow: func(name string) bool { return name != "wetter" },
	})
	if !slices.Equal(got.Names, []string{"ship", "get_ticket"}) || got.Degraded != nil || got.Usage.Input != 40 {
		t.Errorf("got %+v", got)
	}
	requests := m.Requests()
	if len(requests) != 4 {
		t.Fatalf("made %d requests, want three groups and a last pass", len(requests))
	}
	var seen []string
	for _, req := range requests[:3] {
		seen = append(seen, listed(&req)...)
	}
	if len(seen) != len(catalogue())-1 {
		t.Errorf("the groups held %v, want each allowed tool once", seen)
	}
	if got := listed(&requests[3]); !slices.Equal(got, []string{"get_ticket", "ship", "close_ticket"}) {
		t.Errorf("the last pass held %v", got)
	}
	for _, req := range requests {
		if text := req.System + req.Messages[0].Text(); strings.Contains(text, "wetter") || !strings.Contains(text, "I have a parcel") {
			t.Errorf("want the earlier turn and no hidden tool in:\n%s", text)
		}
	}
}

func TestModelSeesTheLikeliestOfTooMany(t *testing.T) {
	m := favouring("ship")
	ix := index(t, selector.ByModel(m, selector.WithGroups(4, 1)), catalogue())
	wantFirst(t, search(t, ix, selector.Query{Text: "overnight"}), "ship")
	if requests := m.Requests(); len(requests) != 1 || len(listed(&requests[0])) != 4 {
		t.Errorf("got %+v, want one request with four tools", requests)
	}
}

func TestModelsDressTheirListsUp(t *testing.T) {
	for _, reply := range []string{
		"ship\r\nget_ticket\r\nship",
		`["ship", "get_ticket"]`,
		"```json\n[\n  \"ship\",\n  \"get_ticket\"\n]\n```",
		"Here you go:\n1. **ship**: sends things\n2) `get_ticket` - shows one\n3. made_up",
		"- ship\n- get_ticket.",
	} {
		got := search(t, index(t, selector.ByModel(modeltest.Say(reply)), catalogue()), selector.Query{Text: "x"})
		if !slices.Equal(got.Names, []string{"ship", "get_ticket"}) {
			t.Errorf("%q: got %+v", reply, got)
		}
	}
}

func TestModelFailureFallsBack(t *testing.T) {
	for cause, m := range map[string]model.Model{
		"overloaded": modeltest.Fail(errors.New("overloaded")),
		"names none": modeltest.Say("I have closed the ticket."),
	} {
		got := search(t, index(t, selector.ByModel(m, selector.WithGroups(5, 20)), catalogue()), selector.Query{Text: "close ticket 12"})
		if wantFirst(t, got, "close_ticket"); got.Degraded == nil || !strings.Contains(got.Degraded.Error(), cause) {
			t.Errorf("got %v, want %q", got.Degraded, cause)
		}
	}
}

func FuzzModelReply(f *testing.F) {
	f.Add("1. ship\n2. `get_ticket`, tenki")
	f.Fuzz(func(t *testing.T, reply string) {
		ix := index(t, selector.ByModel(modeltest.Say(reply)), catalogue())
		for _, name := range search(t, ix, selector.Query{Allow: func(name string) bool { return name != "ship" }}).Names {
			if name == "ship" || !strings.Contains(reply, name) {
				t.Errorf("picked %q", name)
			}
		}
	})
}
