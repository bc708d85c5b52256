// Package objects is a small object graph, with its generated code.
package objects

import (
	"context"
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/agentica-go/agentica/golden/internal/objects/mail"
)

//go:generate go tool agentica-gen

// DB holds users.
//
//agentica:object
type DB struct {
	Name     string
	Password string `json:"-"`
	Admin    *User
	Users    []*User `json:"-"`
	// Stopped counts the iterators that were cleaned up.
	Stopped int `json:"-"`
}

// GetUser returns the user with that name, or none.
//
//agentica:readonly
func (db *DB) GetUser(name string) *User {
	if i := slices.IndexFunc(db.Users, func(u *User) bool { return u.Name == name }); i >= 0 {
		return db.Users[i]
	}
	return nil
}

// Promote makes a user the admin.
func (db *DB) Promote(user *User) { db.Admin = user }

// Page returns the first users, and whether there are more.
func (db *DB) Page(size uint8, options ...func(*DB)) ([]*User, bool) {
	for _, option := range options {
		option(db)
	}
	n := min(int(size), len(db.Users))
	return db.Users[:n], n < len(db.Users)
}

// All yields each user, and then fails if asked to.
func (db *DB) All(ctx context.Context, fail bool) iter.Seq2[*User, error] {
	return func(yield func(*User, error) bool) {
		defer func() { db.Stopped++ }()
		for _, u := range db.Users {
			if !yield(u, ctx.Err()) {
				return
			}
		}
		if fail {
			yield(nil, errors.New("no more"))
		}
	}
}

// Numbered yields each user with its index.
func (db *DB) Numbered() iter.Seq2[int, *User] { return slices.All(db.Users) }

// Log returns a file, which stays with the host.
func (db *DB) Log() *os.File { return os.Stderr }

// A User has orders.
type User struct {
	Name   string
	orders []*Order
}

// NewUser returns a user with one order for each item.
//
//agentica:constructor
func NewUser(name string, items ...string) *User {
	u := &User{Name: name}
	for _, item := range items {
		u.orders = append(u.orders, &Order{Item: item})
	}
	return u
}

// Orders lists the user's orders.
//
//agentica:readonly
func (u *User) Orders() []*Order { return u.orders }

// An Order is for one item.
//
//agentica:object
type Order struct {
	Item     string `json:"item"`
	Canceled bool   `json:"canceled,omitempty"`
}

// Cancel cancels the order.
//
//agentica:destructive
func (o *Order) Cancel() { o.Canceled = true }

// Mail is another package's type, offered without wrappers.
//
//agentica:expose include=Send*,List* exclude=Outbox.SendAll
//agentica:expose readonly=List* fields=Region
type Mail = mail.Client
