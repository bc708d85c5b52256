// Package orders declares the benchmark's payloads as a user would.
package orders

import "time"

//go:generate go tool agentica-gen

// Search is the small payload.
//
//agentica:type
type Search struct {
	Query           string `json:"query" jsonschema:"minLength=1,maxLength=200"`
	Limit           int    `json:"limit" jsonschema:"minimum=1,maximum=100"`
	Sort            string `json:"sort" jsonschema:"enum=relevance,enum=newest,enum=oldest"`
	IncludeArchived bool   `json:"include_archived"`
}

// Order is the medium payload.
//
//agentica:type
type Order struct {
	ID        string    `json:"id" jsonschema:"pattern=^ord_[a-z0-9]{8}$"`
	CreatedAt time.Time `json:"created_at"`
	Priority  string    `json:"priority" jsonschema:"enum=low,enum=normal,enum=high"`
	Customer  Customer  `json:"customer"`
	Tags      []string  `json:"tags" validate:"max=20,dive,max=30"`
	Items     []Item    `json:"items" jsonschema:"minItems=1,maxItems=50"`
	Notes     string    `json:"notes,omitempty" jsonschema:"maxLength=2000"`
}

// Customer placed an order.
type Customer struct {
	Name    string  `json:"name" jsonschema:"minLength=1,maxLength=100"`
	Tier    string  `json:"tier" jsonschema:"enum=free,enum=pro,enum=enterprise"`
	Address Address `json:"address"`
}

// Address is where an order goes.
type Address struct {
	Street     string `json:"street" jsonschema:"minLength=1,maxLength=200"`
	City       string `json:"city" jsonschema:"minLength=1,maxLength=100"`
	PostalCode string `json:"postal_code" jsonschema:"maxLength=12"`
	Country    string `json:"country" jsonschema:"minLength=2,maxLength=2"`
}

// Item is a line of an order.
type Item struct {
	SKU       string  `json:"sku" jsonschema:"minLength=1,maxLength=32"`
	Name      string  `json:"name" jsonschema:"minLength=1,maxLength=120"`
	Quantity  int     `json:"quantity" jsonschema:"minimum=1,maximum=1000"`
	UnitPrice float64 `json:"unit_price" jsonschema:"minimum=0,maximum=1000000"`
	Category  string  `json:"category" jsonschema:"enum=books,enum=garden,enum=tools,enum=kitchen"`
	Gift      bool    `json:"gift,omitempty"`
}

// Batch is the large payload.
//
//agentica:type
type Batch struct {
	Orders []Order `json:"orders" jsonschema:"minItems=1,maxItems=500"`
}

// File is the payload that is nearly all text.
//
//agentica:type
type File struct {
	Path    string `json:"path" jsonschema:"minLength=1,maxLength=400"`
	Content string `json:"content" jsonschema:"maxLength=1000000"`
}
