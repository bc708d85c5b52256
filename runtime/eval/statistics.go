package eval

import "math"

func ratio[N int | int64](part N, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// percentile takes the nearest rank.
func percentile(sorted []float64, p int) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*p+99)/100-1]
}

// interval returns Wilson's 95% interval for a success rate. Repeats of a scenario
// are not independent, so the size of the sample is the effective one: the number
// of scenarios if repeats always agree, and up to the number of runs as they differ.
func interval(rate float64, scenarios []*Result) (low, high float64) {
	const z = 1.959964
	if len(scenarios) == 0 {
		return 0, 1
	}
	n, runs, between := float64(len(scenarios)), 0.0, 0.0
	for _, s := range scenarios {
		runs += float64(s.Runs)
		between += (s.Rate - rate) * (s.Rate - rate) / n
	}
	variance := rate * (1 - rate)
	if variance > 0 {
		n = min(max(n*variance/between, n), runs)
	}
	centre, margin, scale := rate+z*z/(2*n), z*math.Sqrt(variance/n+z*z/(4*n*n)), 1+z*z/n
	return min(max((centre-margin)/scale, 0), rate), max(min((centre+margin)/scale, 1), rate)
}

// compare pairs the scenarios that both subjects have run.
func compare(first, second []*Result) *Comparison {
	before := map[string]float64{}
	for _, s := range first {
		before[s.scenario()] = s.Rate
	}
	c, pairs := &Comparison{}, 0
	for _, s := range second {
		rate, ok := before[s.scenario()]
		if !ok {
			continue
		}
		pairs, c.Difference = pairs+1, c.Difference+s.Rate-rate
		if s.Rate > rate {
			c.Better = append(c.Better, s.scenario())
		} else if s.Rate < rate {
			c.Worse = append(c.Worse, s.scenario())
		}
	}
	c.Difference /= float64(max(pairs, 1))
	c.P = signTest(len(c.Better), len(c.Worse))
	return c
}

// signTest returns the chance that a fair coin splits at least so unevenly.
func signTest(heads, tails int) float64 {
	n := float64(heads + tails)
	tail, logChance := 0.0, -n*math.Ln2 // in logarithms, as 2^-n soon underflows
	for k := range min(heads, tails) + 1 {
		tail += math.Exp(logChance)
		logChance += math.Log((n - float64(k)) / float64(k+1))
	}
	return min(2*tail, 1)
}
