package eval

import (
	"context"
	"strings"
	"testing"
)

// Test runs the scenario file at path, and fails t unless every subject reaches
// the threshold. It logs the figures, and a transcript of each scenario that failed.
// Tools get ctx, which usually derives from t.Context().
func Test(ctx context.Context, t testing.TB, path string, o Options, subjects ...Subject) *Report {
	t.Helper()
	suite, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	report, err := Run(ctx, suite, o, subjects...)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range report.Results {
		for _, tally := range s.tallies() {
			if trial := tally.firstFailure(); trial != nil {
				t.Logf("%s passed %q %d of %d times:\n%s", s.Subject, trial.Scenario, tally.Passed, tally.Runs, trial.Transcript())
			}
		}
	}
	var summary strings.Builder
	report.summarise(&summary)
	t.Log("\n" + summary.String())
	if err := report.Check(); err != nil {
		t.Error(err)
	}
	return report
}
