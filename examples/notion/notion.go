// Package notion gives an agent the pages of a Notion workspace, as Markdown.
//
// Notion's own API has two dozen operations and deeply nested blocks. A model
// does better with a few plain tools, and with paging, size limits and rate
// limits left to code.
package notion

//go:generate go tool agentica-gen

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Guide is the prompt that goes with the tools.
const Guide = `You work in the user's Notion workspace. Find pages with list_pages, and read a page before you summarise or change it.
Put a new page beside or below the one it is about, unless the user names a place. Give the link of each page that you create or change.`

// Workspace is the part of a Notion workspace that is shared with an integration.
//
//agentica:tools
type Workspace struct{ api *client }

// New returns the workspace that an integration's token opens. An empty baseURL is Notion's.
func New(token, baseURL string) *Workspace {
	return &Workspace{newClient(token, cmp.Or(baseURL, "https://api.notion.com"))}
}

// A PageID is a UUID, with or without its dashes. It ends a page's link.
//
//agentica:schema {"type":"string","pattern":"^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$"}
type PageID string

func (id PageID) dashed() string {
	s := strings.ReplaceAll(string(id), "-", "")
	if len(s) != 32 {
		return string(id)
	}
	return s[:8] + "-" + s[8:12] + "-" + s[12:16] + "-" + s[16:20] + "-" + s[20:]
}

func (id PageID) markdownPath() string {
	return "/v1/pages/" + url.PathEscape(id.dashed()) + "/markdown"
}

// A Page is a page without its content.
type Page struct {
	ID    PageID `json:"id"`
	Title string `json:"title"`
	URL   string `json:"url"`
	// Parent is the page that holds this one, if a page does.
	Parent  PageID    `json:"parent,omitempty"`
	Created time.Time `json:"created"`
	Edited  time.Time `json:"edited"`
}

// A Query chooses pages.
type Query struct {
	// Title is text to look for in titles. Without it, all pages are listed.
	Title string `json:"title,omitempty"`
	// Limit is the most pages to return.
	Limit int `json:"limit,omitempty" jsonschema:"minimum=1,maximum=500,default=20"`
	// Cursor is the next_cursor of an earlier list with the same title.
	Cursor string `json:"cursor,omitempty"`
}

// Pages are one part of a list.
type Pages struct {
	Pages []Page `json:"pages"`
	// NextCursor is set if there are more.
	NextCursor string `json:"next_cursor,omitempty"`
}

// ListPages finds pages by title, the most recently edited first.
//
//agentica:readonly
func (w *Workspace) ListPages(ctx context.Context, q Query) (Pages, error) {
	list, limit := Pages{Pages: []Page{}, NextCursor: q.Cursor}, cmp.Or(q.Limit, 20)
	for {
		request := object{
			"filter":    object{"property": "object", "value": "page"},
			"sort":      object{"timestamp": "last_edited_time", "direction": "descending"},
			"page_size": min(limit-len(list.Pages), maxPageSize),
		}
		if q.Title != "" {
			request["query"] = q.Title
		}
		if list.NextCursor != "" {
			request["start_cursor"] = list.NextCursor
		}
		var found struct {
			Results    []pageObject `json:"results"`
			NextCursor string       `json:"next_cursor"`
		}
		if err := w.api.do(ctx, http.MethodPost, "/v1/search", request, &found); err != nil {
			return Pages{}, err
		}
		for _, p := range found.Results {
			list.Pages = append(list.Pages, p.page())
		}
		if list.NextCursor = found.NextCursor; list.NextCursor == "" || len(list.Pages) >= limit {
			return list, nil
		}
	}
}

// Content is what a page says.
type Content struct {
	Markdown string `json:"markdown"`
	// Truncated says that the page is too long to be read at once.
	Truncated bool `json:"truncated,omitempty"`
	// Unread lists the blocks that were left out. Give each to read_page.
	Unread []PageID `json:"unknown_block_ids,omitempty"`
}

// ReadPage returns the content of a page, or of one of its blocks, as Markdown.
//
//agentica:readonly
func (w *Workspace) ReadPage(ctx context.Context, id PageID) (content Content, err error) {
	err = w.api.do(ctx, http.MethodGet, id.markdownPath(), nil, &content)
	return content, err
}

// A Draft is a page that does not exist yet.
type Draft struct {
	// Parent is the page that will hold the new one.
	Parent PageID `json:"parent"`
	// Title is plain text.
	Title string `json:"title" jsonschema:"minLength=1,maxLength=2000"`
	// Markdown is the content, without the title.
	Markdown string `json:"markdown"`
}

// CreatePage makes a new page from Markdown, inside another page.
func (w *Workspace) CreatePage(ctx context.Context, draft Draft) (Page, error) {
	parts, err := split(draft.Markdown)
	if err != nil {
		return Page{}, err
	}
	var created pageObject
	if err := w.api.do(ctx, http.MethodPost, "/v1/pages", object{
		"parent":     object{"page_id": draft.Parent.dashed()},
		"properties": object{"title": object{"title": richText(draft.Title)}},
		"markdown":   parts[0],
	}, &created); err != nil {
		return Page{}, err
	}
	return created.page(), w.finish(ctx, created.ID, parts)
}

// AppendToPage adds Markdown to the end of a page.
//
//agentica:param markdown jsonschema:"minLength=1"
func (w *Workspace) AppendToPage(ctx context.Context, id PageID, markdown string) error {
	parts, err := split(markdown)
	if err != nil {
		return err
	}
	if err := w.update(ctx, id, "insert_content", object{"content": parts[0]}); err != nil {
		return err
	}
	return w.finish(ctx, id, parts)
}

// An Edit replaces one passage.
type Edit struct {
	// Old is the passage exactly as read_page gave it, long enough to occur only once.
	Old string `json:"old_str" jsonschema:"minLength=1"`
	// New is the Markdown that takes its place.
	New string `json:"new_str"`
}

// EditPage applies the edits to a page in order, and leaves the rest of it as it is.
//
//agentica:destructive
//agentica:param edits jsonschema:"minItems=1,maxItems=100"
func (w *Workspace) EditPage(ctx context.Context, id PageID, edits []Edit) error {
	return w.update(ctx, id, "update_content", object{"content_updates": edits})
}

// ReplacePage replaces all the content of a page with Markdown. It refuses if
// that would delete a page inside it.
//
//agentica:destructive
func (w *Workspace) ReplacePage(ctx context.Context, id PageID, markdown string) error {
	parts, err := split(markdown)
	if err != nil {
		return err
	}
	if err := w.update(ctx, id, "replace_content", object{"new_str": parts[0]}); err != nil {
		return err
	}
	return w.finish(ctx, id, parts)
}

// finish appends the parts after the first.
func (w *Workspace) finish(ctx context.Context, id PageID, parts []string) error {
	for i, part := range parts[1:] {
		if err := w.update(ctx, id, "insert_content", object{"content": part}); err != nil {
			return incomplete(id, i+1, len(parts), err)
		}
	}
	return nil
}

func (w *Workspace) update(ctx context.Context, id PageID, command string, details object) error {
	return w.api.do(ctx, http.MethodPatch, id.markdownPath(), object{"type": command, command: details}, &struct{}{})
}

// An Error is a refusal by Notion.
type Error struct {
	Status  int    `json:"status"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string {
	return fmt.Sprintf("Notion answered %d %s: %s", e.Status, e.Code, e.Message)
}
