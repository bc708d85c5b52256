package emscripten

import (
	"crypto/rand"
	"math"
	"time"
)

func (p *Process) environSizes(m Memory, a Args) error {
	size := 0
	for _, v := range p.env {
		size += len(v) + 1
	}
	m.put32(a.u32(0), uint32(len(p.env)))
	m.put32(a.u32(1), uint32(size))
	return nil
}

func (p *Process) environ(m Memory, a Args) error {
	list, text := a.u32(0), a.u32(1)
	for i, v := range p.env {
		m.put32(list+4*uint32(i), text)
		text += m.putString(text, v)
	}
	return nil
}

func (p *Process) random(m Memory, a Args) error {
	_, err := rand.Read(m.slice(a.u32(0), a.u32(1)))
	return err
}

func (p *Process) resizeHeap(_ Memory, a Args) uint64 {
	if p.host.Grow(a.u32(0)) {
		return 1
	}
	return 0
}

// clockImports tell the time. The local zone is always UTC.
func clockImports() map[string]Import {
	milliseconds := func(nanoseconds int64) uint64 { return math.Float64bits(float64(nanoseconds) / 1e6) }
	return map[string]Import{
		"clock_time_get":      wasi((*Process).clockTime),
		"clock_res_get":       wasi(func(_ *Process, m Memory, a Args) error { m.put64(a.u32(1), 1000); return nil }),
		"emscripten_date_now": func(*Process, Memory, Args) uint64 { return milliseconds(time.Now().UnixNano()) },
		"emscripten_get_now":  func(p *Process, _ Memory, _ Args) uint64 { return milliseconds(int64(p.Uptime())) },
		"_tzset_js":           tzset,
		"_gmtime_js":          gmtime,
		"_localtime_js":       gmtime,
		"_mktime_js":          timegm,
		"_timegm_js":          timegm,
	}
}

func (p *Process) clockTime(m Memory, a Args) error {
	const realtime = 0
	now := int64(p.Uptime())
	if a.int(0) == realtime {
		now = time.Now().UnixNano()
	}
	m.put64(a.u32(2), uint64(now))
	return nil
}

func tzset(_ *Process, m Memory, a Args) uint64 {
	m.put32(a.u32(0), 0)
	m.put32(a.u32(1), 0)
	m.putString(a.u32(2), "UTC")
	m.putString(a.u32(3), "UTC")
	return 0
}

func gmtime(_ *Process, m Memory, a Args) uint64 {
	// There is no way to fail. This keeps an absurd year from wrapping to a plausible one.
	const limit = 1 << 55
	putTm(m, a.u32(1), time.Unix(min(max(a.i64(0), -limit), limit), 0).UTC())
	return 0
}

func timegm(_ *Process, m Memory, a Args) uint64 {
	field := func(i uint32) int { return int(int32(m.get32(a.u32(0) + 4*i))) }
	t := time.Date(field(5)+1900, time.Month(field(4)+1), field(3), field(2), field(1), field(0), 0, time.UTC)
	putTm(m, a.u32(0), t)
	return uint64(t.Unix())
}

// putTm fills a struct tm, up to tm_isdst and tm_gmtoff.
func putTm(m Memory, at uint32, t time.Time) {
	for i, v := range []int{t.Second(), t.Minute(), t.Hour(), t.Day(), int(t.Month()) - 1, t.Year() - 1900, int(t.Weekday()), t.YearDay() - 1, 0, 0} {
		m.put32(at+4*uint32(i), uint32(v))
	}
}
