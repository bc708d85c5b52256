// Package company is what the scripts of the examples work on: a database of
// users, and an analyst that a model implements.
package company

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
)

//go:generate go tool agentica-gen

// DB holds the users.
//
//agentica:object
type DB struct{ users []*User }

// NewDB returns a database of three users.
func NewDB() *DB {
	return &DB{users: []*User{
		{ID: 7, Name: "Ada", orders: []*Order{{Item: "lamp", Price: 40}, {Item: "desk", Price: 250}}},
		{ID: 8, Name: "Grace", orders: []*Order{{Item: "chair", Price: 120}}},
		{ID: 9, Name: "Edsger"},
	}}
}

// GetUser returns the user with that id.
//
//agentica:readonly
func (db *DB) GetUser(id int) (*User, error) {
	if i := slices.IndexFunc(db.users, func(u *User) bool { return u.ID == id }); i >= 0 {
		return db.users[i], nil
	}
	return nil, fmt.Errorf("there is no user %d", id)
}

// Users yields every user.
//
//agentica:readonly
func (db *DB) Users() iter.Seq[*User] { return slices.Values(db.users) }

// A User places orders.
type User struct {
	ID   int
	Name string

	mu     sync.Mutex // sub-agents may use one object at the same time
	orders []*Order
}

// Orders lists the user's orders, oldest first.
//
//agentica:readonly
func (u *User) Orders() []*Order {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.orders)
}

// Place adds an order.
func (u *User) Place(order *Order) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.orders = append(u.orders, order)
}

// An Order is for one item.
//
//agentica:object
type Order struct {
	Item string
	// Price is in dollars.
	Price float64

	mu       sync.Mutex
	canceled bool
}

// NewOrder returns an order that has yet to be placed.
//
//agentica:constructor
func NewOrder(item string, price float64) *Order { return &Order{Item: item, Price: price} }

// Canceled reports whether the order was cancelled.
//
//agentica:readonly
func (o *Order) Canceled() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.canceled
}

// Cancel cancels the order, and returns the refund.
//
//agentica:destructive
func (o *Order) Cancel() (float64, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.canceled {
		return 0, errors.New("the order is already cancelled")
	}
	o.canceled = true
	return o.Price, nil
}

// Stats sums up some prices.
//
//agentica:type
type Stats struct {
	Total float64 `json:"total"`
	// Average is rounded to cents.
	Average float64 `json:"average"`
	// Range is the highest price less the lowest.
	Range float64 `json:"range"`
}

// Analyst answers questions about the users.
//
//agentica:agentic persist
type Analyst interface {
	// BestCustomer returns the user who has spent the most.
	BestCustomer(ctx context.Context, db *DB) (*User, error)
	// Spread returns the lowest and the highest of the prices.
	Spread(ctx context.Context, prices []float64) (low, high float64, err error)
	// Reward places a free order of the gift for the user.
	Reward(ctx context.Context, user *User, gift string) error
}

// Headline returns a title for the text, of at most six words.
//
//agentica:agentic model=small tokens=2000
type Headline func(ctx context.Context, text string) (string, error)
