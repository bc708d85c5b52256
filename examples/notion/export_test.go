package notion

var Split = split
