// Package shop is a bookshop that a model can run. It is ordinary Go with a few
// directives, from which go generate writes agentica_gen.go and agentica.json.
package shop

//go:generate go tool agentica-gen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// Shop sells books.
//
//agentica:tools
type Shop struct {
	mu     sync.Mutex
	books  []Book
	orders []Order
}

// Genre is a shelf of the shop.
type Genre string

// The genres.
const (
	Thriller Genre = "thriller" // crime, spies and suspense
	SciFi    Genre = "scifi"    // science fiction
	Classic  Genre = "classic"  // literary classics
)

// A Book is a title that the shop sells.
//
//agentica:type
type Book struct {
	ID     int64  `json:"id"`
	Title  string `json:"title"`
	Author string `json:"author"`
	Genre  Genre  `json:"genre"`
	// Cents is the price of one copy, in US cents.
	Cents int `json:"cents" jsonschema:"minimum=0"`
	// Stock is the number of copies left.
	Stock int `json:"stock" jsonschema:"minimum=0"`
}

// A Query describes the books to find.
type Query struct {
	// Text is matched against title and author. Leave it out to list all books.
	Text  string `json:"text,omitempty" jsonschema:"maxLength=100"`
	Genre Genre  `json:"genre,omitempty"`
	Limit int    `json:"limit,omitempty" jsonschema:"minimum=1,maximum=50,default=10"`
}

// Search finds books by title, author or genre.
//
//agentica:readonly
func (s *Shop) Search(q Query) []Book {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := []Book{}
	for _, b := range s.books {
		text := strings.ToLower(b.Title + " " + b.Author)
		missing := func(word string) bool { return !strings.Contains(text, word) }
		if len(found) < q.Limit && (q.Genre == "" || q.Genre == b.Genre) && !slices.ContainsFunc(strings.Fields(strings.ToLower(q.Text)), missing) {
			found = append(found, b)
		}
	}
	return found
}

// UserID names a customer.
type UserID string

// AsCustomer returns a context in which the shop's tools act for user.
func AsCustomer(ctx context.Context, user UserID) context.Context {
	return tool.WithHost(ctx, "user", user)
}

// A Purchase asks for copies of one book.
type Purchase struct {
	// BookID is the id that search gave.
	BookID   int64  `json:"book_id"`
	Quantity int    `json:"quantity,omitempty" validate:"min=1,max=20" jsonschema:"default=1"`
	User     UserID `json:"-" agentica:"host"` // filled by the application, never seen by the model
}

// An Order is a purchase that was paid for.
type Order struct {
	ID       int64  `json:"id"`
	Title    string `json:"title"`
	Quantity int    `json:"quantity"`
	// Cents is the total, in US cents.
	Cents    int  `json:"cents"`
	Refunded bool `json:"refunded,omitempty"`

	user         UserID
	refundReason *string
}

// Buy orders a book for the customer.
func (s *Shop) Buy(p Purchase) (Order, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.books, func(b Book) bool { return b.ID == p.BookID })
	if i < 0 {
		return Order{}, validate.Reject("book_id", "no book has this id; search for it first")
	}
	book := &s.books[i]
	if p.Quantity > book.Stock {
		// The schema allows up to 20, but feedback outranks it.
		return Order{}, validate.Reject("quantity", fmt.Sprintf("only %d left in stock", book.Stock))
	}
	book.Stock -= p.Quantity
	order := Order{ID: firstOrder + int64(len(s.orders)), Title: book.Title, Quantity: p.Quantity, Cents: p.Quantity * book.Cents, user: p.User}
	s.orders = append(s.orders, order)
	return order, nil
}

// A Customer is the person in the conversation.
type Customer struct {
	User UserID `json:"-" agentica:"host"`
}

// Orders lists the customer's orders.
//
//agentica:readonly
func (s *Shop) Orders(c Customer) []Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(append([]Order{}, s.orders...), func(o Order) bool { return o.user != c.User })
}

// Refund returns the money for an order.
//
//agentica:destructive
func (s *Shop) Refund(ctx context.Context, orderID int64, reason *string) error {
	user, err := tool.HostValue(ctx, "user")
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var refundable []int64
	for i := range s.orders {
		switch o := &s.orders[i]; {
		case o.user != user || o.Refunded:
		case o.ID == orderID:
			o.Refunded, o.refundReason = true, reason
			return nil
		default:
			refundable = append(refundable, o.ID)
		}
	}
	if refundable == nil {
		return errors.New("the customer has no order left to refund")
	}
	return validate.Only("order_id", refundable...)
}
