package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Isolation is a tier in which scripts run: [InProcess], [Workers],
// [Bubblewrap], [Container] or [MicroVM], or [Auto] to pick one. Sessions work
// alike in all, and host functions always run in the application.
type Isolation interface {
	fmt.Stringer
	// traits returns the tier's place from light to heavy, and what it gives.
	traits() (weight int, meets Need)
	// open returns the tier that it started, which differs only for Auto.
	open(context.Context, Config) (Isolation, backend, error)
}

// A Need is something asked of a tier. Needs combine with |.
type Need uint

const (
	// OwnProcess keeps scripts out of the application's process.
	OwnProcess Need = 1 << iota
	// OwnKernel keeps them off the application's kernel too.
	OwnKernel
	// NativePython lets them import C extensions, such as numpy and pandas.
	NativePython
)

func (n Need) String() string {
	var names []string
	for i, name := range []string{"a process of its own", "a kernel of its own", "native Python"} {
		if n&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, " and "), "a sandbox")
}

// ErrNoIsolation means that [Auto] found no tier that meets the need and starts.
var ErrNoIsolation = errors.New("no isolation tier is available")

// Auto picks the lightest tier that meets a need and starts on this machine. If
// there is none, [New] fails with [ErrNoIsolation]: it never settles for less.
type Auto struct {
	Need Need
	// From holds the tiers that need setting up, such as a MicroVM with its image.
	// InProcess is always a choice, and so is Bubblewrap unless From has one.
	From []Isolation
}

func (Auto) String() string { return "auto" }

func (a Auto) traits() (weight int, meets Need) { return 5, a.Need }

func (a Auto) open(ctx context.Context, config Config) (Isolation, backend, error) {
	tiers := append([]Isolation{InProcess{}}, a.From...)
	if slices.Contains(tiers, nil) {
		return nil, nil, errors.New("a tier in Auto.From is nil")
	}
	weight := func(tier Isolation) int {
		w, _ := tier.traits()
		return w
	}
	if !slices.ContainsFunc(tiers, func(tier Isolation) bool { return weight(tier) == weight(Bubblewrap{}) }) {
		tiers = append(tiers, Bubblewrap{})
	}
	slices.SortStableFunc(tiers, func(a, b Isolation) int { return weight(a) - weight(b) })

	failure := fmt.Errorf("%w with %v", ErrNoIsolation, a.Need)
	for _, tier := range tiers {
		if _, meets := tier.traits(); a.Need&^meets != 0 {
			failure = fmt.Errorf("%w\n\t%v lacks %v", failure, tier, a.Need&^meets)
			continue
		}
		picked, b, err := tier.open(ctx, config)
		if _, raised := errors.AsType[*Exception](err); err == nil || raised || ctx.Err() != nil {
			return picked, b, err // A faulty prelude is no reason for another tier.
		}
		failure = fmt.Errorf("%w\n\t%w", failure, err)
	}
	return nil, nil, failure
}
