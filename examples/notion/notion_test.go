package notion_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentica-go/agentica/examples/notion"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

// fromResult is a scripted step that makes its call from the last tool result.
func fromResult[T any](t *testing.T, step func(T) modeltest.Step) modeltest.Step {
	return func(ctx context.Context, req *model.Request) (*model.Response, error) {
		var result T
		text := req.Messages[len(req.Messages)-1].Parts[0].Result.Text
		if err := json.Unmarshal([]byte(text), &result); err != nil {
			t.Errorf("%v: %s", err, text)
		}
		return step(result)(ctx, req)
	}
}

func call(name string, args object) modeltest.Step {
	text, _ := json.Marshal(args)
	return modeltest.Call(name, string(text))
}

func TestSummariseTheLatestMeeting(t *testing.T) {
	s := newServer(t)
	team := s.add("", "Team", "")
	s.add(team.id, "Meeting, 2 March", "We put off the launch.\n")
	s.add(team.id, "Meeting, 9 March", "We launch on Friday.\n")
	s.add(team.id, "Roadmap", "")

	var parent notion.PageID
	a, err := agent.New(modeltest.New(
		call("list_pages", object{"title": "meeting", "limit": 1}),
		fromResult(t, func(list notion.Pages) modeltest.Step {
			parent = list.Pages[0].Parent
			return call("read_page", object{"id": strings.ReplaceAll(string(list.Pages[0].ID), "-", "")})
		}),
		fromResult(t, func(c notion.Content) modeltest.Step {
			return call("create_page", object{"parent": parent, "title": "Summary", "markdown": "- " + c.Markdown})
		}),
		fromResult(t, func(p notion.Page) modeltest.Step {
			return call("edit_page", object{"id": p.ID, "edits": []notion.Edit{{Old: "Friday", New: "13 March"}}})
		}),
		modeltest.Say("Done."),
	), agent.WithTools(notion.WorkspaceTools(s.Workspace)), agent.WithPremise(notion.Guide))
	if err != nil {
		t.Fatal(err)
	}
	reply, err := a.Chat(t.Context(), "Summarise the latest meeting and put it on a new page.")
	created := s.pages[0]
	if !errors.Is(err, agent.ErrPaused) || created.title != "Summary" || created.parent != team.id || created.markdown != "- We launch on Friday.\n" {
		t.Fatalf("before the edit is approved: %v, %+v", err, created)
	}
	if _, err := reply.Conversation.Resume(t.Context(), agent.Allow(reply.Pending[0].ID, "test")); err != nil || created.markdown != "- We launch on 13 March.\n" {
		t.Errorf("after it: %v, %+v", err, created)
	}
}

func TestPaging(t *testing.T) {
	s := newServer(t)
	for i := range 260 {
		s.add("", fmt.Sprint("Page ", i), "")
	}
	first, err := s.ListPages(t.Context(), notion.Query{Limit: 230})
	if err != nil || len(first.Pages) != 230 || first.Pages[229].Title != "Page 30" || len(s.requests) != 3 {
		t.Fatalf("%d pages in %d requests: %v", len(first.Pages), len(s.requests), err)
	}
	rest, err := s.ListPages(t.Context(), notion.Query{Limit: 100, Cursor: first.NextCursor})
	if err != nil || len(rest.Pages) != 30 || rest.Pages[0].Title != "Page 29" || rest.NextCursor != "" {
		t.Errorf("%+v, %v", rest, err)
	}
}

func TestLongContentGoesInParts(t *testing.T) {
	for name, markdown := range map[string]string{
		"many blocks":         strings.Repeat("- item\n\t- detail\n", 1200),
		"many bytes":          strings.Repeat(strings.Repeat("<é>", 600)+"\n\n", 100),
		"code across a limit": strings.Repeat("text\n", 998) + "```go\n" + strings.Repeat("x++\n", 3000) + "```\nend\nof it\n",
	} {
		s := newServer(t)
		title := strings.Repeat("🎉", 2000)
		page, err := s.CreatePage(t.Context(), notion.Draft{Parent: s.add("", "Root", "").id, Title: title, Markdown: markdown})
		if err != nil || page.Title != title || s.pages[0].markdown != markdown || len(s.requests) < 2 {
			t.Fatalf("%s: %d requests: %v", name, len(s.requests), err)
		}
		err = errors.Join(s.ReplacePage(t.Context(), page.ID, "new\n"+markdown), s.AppendToPage(t.Context(), page.ID, "more\n"))
		if err != nil || s.pages[0].markdown != "new\n"+markdown+"more\n" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatCannotFitChangesNothing(t *testing.T) {
	s := newServer(t)
	id := s.add("", "Notes", "keep").id
	for want, err := range map[string]error{
		"break it up":   s.ReplacePage(t.Context(), id, "fine\n\n"+strings.Repeat("| a | b |\n", 1001)),
		"1000 blocks":   s.ReplacePage(t.Context(), id, "<details>\n"+strings.Repeat("a\n", 1001)+"</details>\n"),
		"several calls": s.EditPage(t.Context(), id, []notion.Edit{{Old: "keep", New: strings.Repeat("a", 500_000)}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || len(s.requests) > 0 {
			t.Errorf("want %q, got %v after %d requests", want, err, len(s.requests))
		}
	}
}

func TestFailureHalfwayNamesThePage(t *testing.T) {
	s := newServer(t)
	s.refuse[2] = 500
	_, err := s.CreatePage(t.Context(), notion.Draft{Parent: s.add("", "Root", "").id, Title: "Long", Markdown: strings.Repeat("a\n", 1500)})
	if err == nil || !strings.Contains(err.Error(), string(s.pages[0].id)+" got only 1 of the text's 2 parts") || len(s.requests) != 2 {
		t.Errorf("%v after %d requests", err, len(s.requests))
	}
}

func TestRateLimits(t *testing.T) {
	s := newServer(t)
	id := s.add("", "Notes", "").id
	s.refuse, s.retryAfter = map[int]int{1: 429, 2: 529}, "1"
	if err := s.AppendToPage(t.Context(), id, "once"); err != nil || s.pages[0].markdown != "once" || s.requests[2].Sub(s.requests[0]) < 2*time.Second {
		t.Errorf("%v: %q after %v", err, s.pages[0].markdown, s.requests)
	}

	s.refuse, s.retryAfter = map[int]int{4: 429}, "600"
	if _, err := s.ReadPage(t.Context(), id); err == nil || !strings.Contains(err.Error(), "try again in 10m") {
		t.Errorf("a long wait gave %v", err)
	}

	began := time.Now()
	for range 13 {
		if _, err := s.ReadPage(t.Context(), id); err != nil {
			t.Fatal(err)
		}
	}
	if took := time.Since(began); took < 900*time.Millisecond {
		t.Errorf("three requests beyond the burst took only %v", took)
	}
}

func FuzzNoTextIsLost(f *testing.F) {
	f.Add("# a\n```\nb\n```\n<callout>\n\tc\n</callout>\n| d |\n|---|\n$$\ne\n$$")
	f.Fuzz(func(t *testing.T, markdown string) {
		if parts, err := notion.Split(markdown); err == nil && strings.Join(parts, "") != markdown {
			t.Errorf("got %q", parts)
		}
	})
}
