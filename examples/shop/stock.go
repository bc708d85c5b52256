package shop

const firstOrder = 1041

// New returns a shop with a few books, and one order each for "bob" and "ada".
func New() *Shop {
	return &Shop{
		books: []Book{
			{ID: 1, Title: "The Thirty-Nine Steps", Author: "John Buchan", Genre: Thriller, Cents: 799, Stock: 4},
			{ID: 2, Title: "The Riddle of the Sands", Author: "Erskine Childers", Genre: Thriller, Cents: 950, Stock: 3},
			{ID: 3, Title: "The Time Machine", Author: "H. G. Wells", Genre: SciFi, Cents: 699, Stock: 2},
			{ID: 4, Title: "The War of the Worlds", Author: "H. G. Wells", Genre: SciFi, Cents: 899, Stock: 6},
			{ID: 5, Title: "Frankenstein", Author: "Mary Shelley", Genre: SciFi, Cents: 1099, Stock: 5},
			{ID: 6, Title: "Middlemarch", Author: "George Eliot", Genre: Classic, Cents: 1450, Stock: 1},
		},
		orders: []Order{
			{ID: firstOrder, Title: "Frankenstein", Quantity: 1, Cents: 1099, user: "bob"},
			{ID: firstOrder + 1, Title: "Middlemarch", Quantity: 1, Cents: 1450, user: "ada"},
		},
	}
}
