package notion

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/validate"
)

// Notion's limits on one request, from developers.notion.com/reference/request-limits.
const (
	maxPageSize     = 100
	maxTextLength   = 2000
	maxBlocks       = 1000
	maxPayloadBytes = 500_000

	// maxPartBytes leaves room for the rest of the request, such as a title.
	maxPartBytes = maxPayloadBytes - 20_000
)

// richText cuts text into pieces that fit even if each character counts twice, as an emoji does in UTF-16.
func richText(text string) []object {
	var pieces []object
	for piece := range slices.Chunk([]rune(text), maxTextLength/2) {
		pieces = append(pieces, object{"text": object{"content": string(piece)}})
	}
	return pieces
}

// split cuts Markdown into one or more parts that each fit a request.
func split(markdown string) ([]string, error) {
	var parts []string
	var part strings.Builder
	var blocks, size int
	for _, u := range units(markdown) {
		text := strings.Join(u.lines, "")
		encoded, _ := json.Marshal(text) // a string always can be
		if u.blocks > maxBlocks || len(encoded) > maxPartBytes {
			return nil, validate.Reject("markdown", fmt.Sprintf(
				"the part that starts with %.40q passes Notion's limit of %d blocks or %d bytes; break it up", text, maxBlocks, maxPartBytes))
		}
		if blocks+u.blocks > maxBlocks || size+len(encoded) > maxPartBytes {
			parts, blocks, size = append(parts, part.String()), 0, 0
			part.Reset()
		}
		part.WriteString(text)
		blocks, size = blocks+u.blocks, size+len(encoded)
	}
	return append(parts, part.String()), nil
}

// A unit is a block with all that is nested in it, which cannot be cut.
type unit struct {
	lines []string
	// blocks is an upper bound: each line that is not blank or code may be one.
	blocks int
}

func units(markdown string) []unit {
	var all []unit
	var fence, closingTag string
	for line := range strings.Lines(markdown) {
		text := strings.TrimSpace(line)
		nested := fence != "" || closingTag != "" || text == "" || line[0] == ' ' || line[0] == '\t'
		if len(all) == 0 || !nested && (line[0] != '|' || !strings.HasPrefix(last(last(all).lines), "|")) {
			all = append(all, unit{})
		}
		u := &all[len(all)-1]
		u.lines = append(u.lines, line)
		if fence != "" {
			if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" {
				fence = ""
			}
			continue
		}
		if text != "" {
			u.blocks++
		}
		switch {
		case strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "`"), strings.HasPrefix(text, "~~~"), text == "$$":
			fence = text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
		case closingTag == "" && !nested:
			closingTag = closingTagOf(text)
		case closingTag != "" && strings.HasPrefix(line, closingTag):
			closingTag = ""
		}
	}
	return all
}

// closingTagOf returns the end of the container that a line leaves open, if it does.
func closingTagOf(line string) string {
	for _, name := range []string{"details", "callout", "columns", "table", "synced_block"} {
		if end := "</" + name + ">"; strings.HasPrefix(line, "<"+name) && !strings.Contains(line, end) && !strings.HasSuffix(line, "/>") {
			return end
		}
	}
	return ""
}

func last[T any](s []T) T { return s[len(s)-1] }
