package main

//go:generate go tool agentica-gen

import "context"

// Query describes the books to find.
type Query struct {
	// Text is matched against title and author.
	Text  string `json:"text" jsonschema:"minLength=1"`
	Genre string `json:"genre,omitempty" jsonschema:"enum=thriller,enum=scifi,enum=classic"`
	Limit int    `json:"limit,omitempty" jsonschema:"minimum=1,maximum=50"`
}

// Book is what a search finds.
type Book struct {
	ID    int64  `json:"id"`
	Title string `json:"title"`
	Stock int    `json:"stock"`
}

// Search finds books by title or author.
//
//agentica:tool
//agentica:readonly
func Search(_ context.Context, q Query) ([]Book, error) {
	return []Book{{ID: 3, Title: q.Text, Stock: q.Limit}}, nil
}

// The one turn that every framework takes.
const (
	system   = "You serve one customer of a bookshop."
	question = "Do you have The Time Machine?"
	args     = `{"text":"The Time Machine","genre":"scifi","limit":5}`
	result   = `[{"id":3,"title":"The Time Machine","stock":5}]`
	answer   = "Yes, five copies are in stock."
)
