package sandbox

import (
	"sync"
	"time"
)

// A clock counts down a run's time. It stands still only while a call holds it
// and the guest is waiting, so a script cannot compute on a person's time.
type clock struct {
	mu        sync.Mutex
	timer     *time.Timer
	deadline  time.Time     // while it runs
	remaining time.Duration // while it stands
	holds     int
	waiting   bool
	standing  bool
	finished  bool
}

func startClock(limit time.Duration, expire func()) *clock {
	return &clock{timer: time.AfterFunc(limit, expire), deadline: time.Now().Add(limit)}
}

func (c *clock) hold() (release func()) {
	c.change(func() { c.holds++ })
	return sync.OnceFunc(func() { c.change(func() { c.holds-- }) })
}

func (c *clock) setWaiting(waiting bool) { c.change(func() { c.waiting = waiting }) }

func (c *clock) finish() { c.change(func() { c.finished = true }) }

func (c *clock) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	apply()
	stand := c.finished || c.waiting && c.holds > 0
	switch {
	case stand && !c.standing:
		c.timer.Stop()
		c.remaining = time.Until(c.deadline)
	case !stand && c.standing:
		c.timer.Reset(c.remaining)
		c.deadline = time.Now().Add(c.remaining)
	}
	c.standing = stand
}
