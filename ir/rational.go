package ir

import "math/big"

// Rat returns d as a fraction, or nil if its exponent would make that costly.
func (d Decimal) Rat() *big.Rat {
	const largest = 400 // beyond any float64
	if max(d.point, -d.point) > largest {
		return nil
	}
	r, _ := new(big.Rat).SetString(d.String())
	return r
}
