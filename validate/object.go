package validate

import "github.com/agentica-go/agentica/ir"

// Object reads a handle, and stores the Go object that [Options.Object] has for it.
func Object[T any](s *Scanner, p *T, class string) {
	var handle string
	var seen bool
	for s.Object(); s.Member(); {
		s.Check(s.key == ir.HandleKey)
		s.Once(&seen)
		handle = s.Text()
	}
	s.Check(seen)
	ok := false
	if s.more != nil && s.more.object != nil {
		*p, ok = s.more.object(handle).(T)
	}
	if !ok {
		s.unreadable(Fault{Expected: "a " + class + " object of this session"})
	}
}
