package notion

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/agentica-go/agentica/runtime/tool"
)

const (
	apiVersion = "2026-03-11" // the first with pages as Markdown

	// Notion allows three requests a second on average, and some bursts.
	requestsPerSecond = 3
	burst             = 10
	statusOverloaded  = 529
	maxAttempts       = 4
	maxWait           = time.Minute
	maxResponseBytes  = 32 << 20
)

type object = map[string]any

type client struct {
	token, baseURL string
	pace           *rate.Limiter
}

func newClient(token, baseURL string) *client {
	return &client{token, baseURL, rate.NewLimiter(requestsPerSecond, burst)}
}

// do sends a request, and again if Notion turned it away unread. Other failures
// are not retried, since a write may have taken effect.
func (c *client) do(ctx context.Context, method, path string, request object, response any) error {
	var body []byte
	if request != nil {
		var err error
		if body, err = json.Marshal(request); err != nil {
			return err
		}
	}
	if len(body) > maxPayloadBytes {
		return fmt.Errorf("the request has %d bytes and Notion takes %d; make the change in several calls", len(body), maxPayloadBytes)
	}
	for attempt := 1; ; attempt++ {
		wait, err := c.send(ctx, method, path, body, response)
		refusal, ok := errors.AsType[*Error](err)
		if !ok || refusal.Status != http.StatusTooManyRequests && refusal.Status != statusOverloaded {
			return err
		}
		if attempt == maxAttempts || wait > maxWait {
			return fmt.Errorf("%w; try again in %v", err, wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *client) send(ctx context.Context, method, path string, body []byte, response any) (retryAfter time.Duration, err error) {
	if err := c.pace.Wait(ctx); err != nil {
		return 0, err
	}
	req, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Notion-Version", apiVersion)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(resp.Body, maxResponseBytes))
	if resp.StatusCode == http.StatusOK {
		return 0, decoder.Decode(response)
	}
	refusal := &Error{Status: resp.StatusCode, Message: http.StatusText(resp.StatusCode)}
	_ = decoder.Decode(refusal) // a gateway's answer is not JSON
	seconds, err := strconv.Atoi(resp.Header.Get("Retry-After"))
	if err != nil {
		seconds = 1
	}
	return time.Duration(seconds) * time.Second, refusal
}

// incomplete tells the model what was written, whatever the cause, so that it does not write it twice.
func incomplete(id PageID, written, parts int, cause error) error {
	reason := "the request failed"
	if refusal, ok := errors.AsType[*Error](cause); ok {
		reason = refusal.Error()
	}
	return tool.Public(fmt.Errorf("page %s got only %d of the text's %d parts, so read it and append the rest: %s", id, written, parts, reason))
}

// A pageObject is a page as Notion sends it.
type pageObject struct {
	ID      PageID    `json:"id"`
	URL     string    `json:"url"`
	Created time.Time `json:"created_time"`
	Edited  time.Time `json:"last_edited_time"`
	Parent  struct {
		PageID PageID `json:"page_id"`
	} `json:"parent"`
	// In a database, the title property can have any name.
	Properties map[string]struct {
		Title []struct {
			PlainText string `json:"plain_text"`
		} `json:"title"`
	} `json:"properties"`
}

func (p pageObject) page() Page {
	page := Page{ID: p.ID, URL: p.URL, Parent: p.Parent.PageID, Created: p.Created, Edited: p.Edited}
	for _, property := range p.Properties {
		for _, text := range property.Title {
			page.Title += text.PlainText
		}
	}
	return page
}
