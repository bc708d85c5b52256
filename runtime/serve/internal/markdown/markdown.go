// Package markdown turns untrusted Markdown into a tree that a page can build
// element by element, so that no text is ever read as HTML.
package markdown

import (
	"bufio"
	"bytes"
	"html"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
)

// A Node is an element with an HTML tag's name, or without a tag a piece of text.
type Node struct {
	Tag  string `json:"tag,omitempty"`
	Text string `json:"text,omitempty"`
	// Arg is the URL of an a, the language of a pre, the first number of an ol, or
	// the alignment of a th or td.
	Arg      string `json:"arg,omitempty"`
	Children []Node `json:"children,omitempty"`
}

const (
	maxDepth = 32
	// Some inputs take a parser time that grows with the square of their length, so
	// text with longer lines than these stays plain.
	maxLine = 16 << 10
	maxText = 1 << 20
)

var parser = goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()

// Parse returns the blocks of GitHub-flavoured Markdown. HTML in it stays text, an
// image becomes a link, and a link must be to an http, https or mailto URL.
func Parse(source []byte) []Node {
	plain := len(source) > maxText
	for line := range bytes.Lines(source) {
		plain = plain || len(line) > maxLine
	}
	if plain {
		return []Node{{Tag: "p", Text: string(source)}}
	}
	return document(source).children(parser.Parse(text.NewReader(source)), 0)
}

// A Reply is Markdown that arrives in pieces. The zero value is empty.
type Reply struct {
	source []byte
	blocks []Node
}

// Add appends a piece, and returns the blocks from the first that changed.
func (r *Reply) Add(piece string) (from int, changed []Node) {
	r.source = append(r.source, piece...)
	before := r.blocks
	r.blocks = Parse(r.source)
	for from < min(len(before), len(r.blocks)) && reflect.DeepEqual(before[from], r.blocks[from]) {
		from++
	}
	return from, r.blocks[from:]
}

// Len returns the length of the text so far.
func (r *Reply) Len() int { return len(r.source) }

type document []byte

func (d document) children(parent ast.Node, depth int) (nodes []Node) {
	var run strings.Builder // of adjacent text
	endRun := func() {
		if run.Len() > 0 {
			nodes = append(nodes, Node{Text: run.String()})
			run.Reset()
		}
	}
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if n := d.node(child, depth); n.Tag == "" {
			run.WriteString(n.Text)
		} else {
			endRun()
			nodes = append(nodes, n)
		}
	}
	endRun()
	return nodes
}

func (d document) node(n ast.Node, depth int) Node {
	if leaf, ok := d.leaf(n); ok {
		return leaf
	}
	if depth >= maxDepth {
		return Node{Text: d.flatten(n)}
	}
	out := Node{Tag: "span", Children: d.children(n, depth+1)}
	switch n := n.(type) {
	case *ast.Paragraph:
		out.Tag = "p"
	case *ast.Heading:
		out.Tag = "h" + strconv.Itoa(n.Level)
	case *ast.Blockquote:
		out.Tag = "blockquote"
	case *ast.List:
		if out.Tag = "ul"; n.IsOrdered() {
			out.Tag, out.Arg = "ol", strconv.Itoa(n.Start)
		}
	case *ast.ListItem:
		out.Tag = "li"
	case *ast.Emphasis:
		if out.Tag = "em"; n.Level > 1 {
			out.Tag = "strong"
		}
	case *ast.Link:
		return link(unescape(n.Destination), out.Children...)
	case *ast.Image:
		return link(unescape(n.Destination), Node{Text: strings.TrimSuffix("Image: "+d.flatten(n), ": ")})
	case *gfm.Strikethrough:
		out.Tag = "del"
	case *gfm.Table:
		out.Tag = "table"
	case *gfm.TableHeader, *gfm.TableRow:
		out.Tag = "tr"
	case *gfm.TableCell:
		if out.Tag = "td"; n.Parent().Kind() == gfm.KindTableHeader {
			out.Tag = "th"
		}
		if n.Alignment != gfm.AlignNone {
			out.Arg = n.Alignment.String()
		}
	}
	return out
}

func (d document) leaf(n ast.Node) (Node, bool) {
	switch n := n.(type) {
	case *ast.Text:
		value := string(n.Value(d))
		if !n.IsRaw() {
			value = unescape(n.Value(d))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			value += "\n"
		}
		return Node{Text: value}, true
	case *ast.String:
		return Node{Text: string(n.Value)}, true
	case *ast.CodeSpan:
		var code strings.Builder
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			code.WriteString(d.flatten(child))
		}
		return Node{Tag: "code", Text: code.String()}, true
	case *ast.CodeBlock:
		return Node{Tag: "pre", Text: string(n.Lines().Value(d))}, true
	case *ast.FencedCodeBlock:
		return Node{Tag: "pre", Arg: string(n.Language(d)), Text: string(n.Lines().Value(d))}, true
	case *ast.RawHTML:
		return Node{Text: string(n.Segments.Value(d))}, true
	case *ast.HTMLBlock:
		source := string(n.Lines().Value(d))
		if n.HasClosure() {
			source += string(n.ClosureLine.Value(d))
		}
		return Node{Tag: "p", Text: strings.TrimSpace(source)}, true
	case *ast.AutoLink:
		target := string(n.URL(d))
		if n.AutoLinkType == ast.AutoLinkEmail {
			target = "mailto:" + target
		}
		return link(target, Node{Text: string(n.Label(d))}), true
	case *ast.ThematicBreak:
		return Node{Tag: "hr"}, true
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return Node{Text: "☑ "}, true
		}
		return Node{Text: "☐ "}, true
	}
	return Node{}, false
}

// flatten returns the text under a node.
func (d document) flatten(root ast.Node) string {
	var all strings.Builder
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		leaf, ok := d.leaf(n)
		if !ok {
			return ast.WalkContinue, nil
		}
		all.WriteString(leaf.Text)
		for _, child := range leaf.Children {
			all.WriteString(child.Text)
		}
		return ast.WalkSkipChildren, nil
	})
	return all.String()
}

func link(target string, label ...Node) Node {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "mailto" && (u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return Node{Tag: "span", Children: label}
	}
	return Node{Tag: "a", Arg: u.String(), Children: label}
}

// unescape resolves backslashes and entities, which goldmark does only on its way to HTML.
func unescape(source []byte) string {
	if !bytes.ContainsAny(source, `\&`) {
		return string(source)
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(source))
	markup.DefaultWriter.Write(w, source)
	_ = w.Flush() // a Builder never fails
	return html.UnescapeString(escaped.String())
}
