package validate

import "errors"

// errAmbiguous stands for the one limit that is not on size: unions whose
// variants look alike take time that doubles with each level of nesting.
var errAmbiguous = errors.New("too many nested alternatives to check; send a simpler value")

// workLimit is how much may be read again, or checked against another variant,
// for a text of that size.
func workLimit(size int) int { return 1<<18 + 256*size }

// reread counts bytes that will be read again.
func (s *Scanner) reread(n int) {
	r := s.rarely()
	if r.rereads += n + 1; r.rereads > workLimit(len(s.text)) {
		s.abort(errAmbiguous)
	}
}

func (s *Scanner) abort(err error) {
	if r := s.rarely(); r.err == nil {
		r.err = err
	}
	s.Refuse()
}

// Tag returns the string that the next object has at key, without moving.
func (s *Scanner) Tag(key string) string {
	start, room := s.pos, s.room
	for s.Object(); s.Member(); s.Skip() {
		if s.key == key {
			tag := s.Text()
			s.reread(s.pos - start)
			s.rewind(start)
			s.room = room
			return tag
		}
	}
	s.Refuse()
	return ""
}

// AnyOf decodes the next value with the first variant that accepts it.
func AnyOf[T any](s *Scanner, v *T, variants ...func(*T)) { choose(s, v, variants, 1) }

// OneOf decodes the next value with the only variant that accepts it.
func OneOf[T any](s *Scanner, v *T, variants ...func(*T)) { choose(s, v, variants, 2) }

// choose tries variants until enough have matched, and refuses unless just one did.
func choose[T any](s *Scanner, v *T, variants []func(*T), enough int) {
	start, end, matches := s.pos, 0, 0
	for _, variant := range variants {
		var value T
		if stop, ok := s.try(func() { variant(&value) }); ok {
			*v, end = value, stop
			if matches++; matches == enough {
				break
			}
		}
	}
	s.Check(matches == 1)
	s.rewind(max(start, end))
}

// try runs decode and goes back. It reports whether decode accepted, and where it ended.
func (s *Scanner) try(decode func()) (end int, ok bool) {
	if s.refused {
		return 0, false
	}
	r := s.rarely()
	start, room, faults := s.pos, s.room, len(r.faults)
	decode()
	if end, ok = s.pos, !s.refused; !ok {
		end, r.faults = max(r.stop, start), r.faults[:faults]
	}
	if r.err == nil {
		s.pos, s.room, s.refused = start, room, false
		s.reread(end - start)
	}
	return end, ok
}
