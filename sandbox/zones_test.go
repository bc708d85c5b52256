package sandbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/agentica-go/agentica/sandbox"
)

// Python reads files that are written from Go's zones, so the two have to agree:
// in the past, among the listed changes, and under the yearly rule after them.
func TestTimeZonesAgreeWithGo(t *testing.T) {
	samples := func(_ context.Context, call *sandbox.Call) (any, error) {
		var name string
		if err := call.Bind(sandbox.Required("name", &name)); err != nil {
			return nil, err
		}
		location, err := time.LoadLocation(name)
		if err != nil {
			return nil, err
		}
		var list [][]any
		for _, year := range []int{1850, 1945, 1996, 2027, 2040, 2089, 2090, 2222, 3001} {
			for month := time.January; month <= time.December; month += 2 {
				_, change := time.Date(year, month, 15, 0, 0, 0, 0, location).ZoneBounds()
				if change.IsZero() {
					change = time.Date(year, month, 15, 0, 0, 0, 0, location)
				}
				for _, at := range []time.Time{change.Add(-time.Second), change} {
					abbreviation, offset := at.Zone()
					list = append(list, []any{at.Unix(), abbreviation, offset})
				}
			}
		}
		return list, nil
	}
	open(t, sandbox.Options{Funcs: funcs{"samples": samples}}).gives(`
from datetime import datetime
from zoneinfo import ZoneInfo
for name in """UTC Etc/GMT+5 Europe/Paris Europe/Dublin America/New_York US/Pacific America/Nuuk America/Santiago
        America/Havana America/St_Johns Africa/Cairo Africa/Casablanca Asia/Jerusalem Asia/Gaza Asia/Kolkata
        Asia/Tehran Australia/Lord_Howe Pacific/Chatham Pacific/Apia Pacific/Easter Antarctica/Troll""".split():
    zone = ZoneInfo(name)
    for seconds, abbreviation, offset in samples(name):
        local = datetime.fromtimestamp(seconds, zone)
        if (local.tzname(), local.utcoffset().total_seconds()) != (abbreviation, offset):
            print(name, local, abbreviation, offset)`, "")
}
