package tzif

import (
	"fmt"
	"slices"
	"time"
)

// yearlyRule returns the POSIX TZ string of a location's daylight saving time
// from ruleYear on, or nothing if it has none.
func yearlyRule(location *time.Location) string {
	var starts, ends []time.Time
	// In 40 years every date falls on every weekday.
	for _, t := range transitions(location, ruleYear, ruleYear+40) {
		if t.IsDST() {
			starts = append(starts, t)
		} else {
			ends = append(ends, t)
		}
	}
	if len(starts) == 0 || len(ends) == 0 {
		return ""
	}
	standard, daylight := zoneAt(ends[0]), zoneAt(starts[0])
	return fmt.Sprintf("<%s>%s<%s>%s,%s,%s", standard.name, clock(-standard.offset), daylight.name, clock(-daylight.offset),
		dateRule(starts, standard), dateRule(ends, daylight))
}

// dateRule finds the Mmonth.week.weekday/time that gives all of changes, each
// of which leaves the zone before. "The Friday before the last Sunday" is a
// Thursday at 26:00, so days around the change are tried too.
func dateRule(changes []time.Time, before zone) string {
	const lastWeek = 5
	for _, shift := range []int{0, 1, -1, 2, -2, 3, -3} {
		for _, last := range []bool{false, true} {
			var rules []string
			for _, t := range changes {
				local := t.In(time.FixedZone("", before.offset))
				day := local.AddDate(0, 0, -shift)
				week := (day.Day() + 6) / 7
				if last && day.AddDate(0, 0, 7).Month() != day.Month() {
					week = lastWeek
				}
				seconds := (shift*24+local.Hour())*3600 + local.Minute()*60
				rules = append(rules, fmt.Sprintf("M%d.%d.%d/%s", day.Month(), week, day.Weekday(), clock(seconds)))
			}
			if len(slices.Compact(rules)) == 1 {
				return rules[0]
			}
		}
	}
	return "" // Python then refuses the file, which is better than a wrong time.
}

func clock(seconds int) string {
	if seconds < 0 {
		return "-" + clock(-seconds)
	}
	return fmt.Sprintf("%d:%02d", seconds/3600, seconds/60%60)
}
