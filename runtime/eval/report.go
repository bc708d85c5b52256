package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

const reportVersion = 1

// A Report is the outcome of an evaluation.
type Report struct {
	// Version is the version of the JSON form.
	Version       int  `json:"version"`
	SelectionOnly bool `json:"selectionOnly,omitempty"`
	Replayed      bool `json:"replayed,omitempty"`
	// Threshold is the success rate that each subject must reach.
	Threshold float64 `json:"threshold"`
	// Missing counts the runs that an early end left undone.
	Missing int `json:"missing,omitempty"`
	// Results has one entry for each subject, in order.
	Results []*Result `json:"results"`
}

// A Result is how one subject did.
type Result struct {
	Subject string `json:"subject"`
	Model   string `json:"model,omitempty"`
	Runs    int    `json:"runs"`
	Passed  int    `json:"passed"`
	// Broken counts the failed runs that are [Trial.Broken].
	Broken int `json:"broken"`
	// Rate is Passed over Runs. Low and High bound it with 95% confidence.
	Rate float64 `json:"rate"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Retries and Usage are summed over all runs.
	Retries int         `json:"retries"`
	Usage   model.Usage `json:"usage"`
	// MedianSeconds and P95Seconds are percentiles of the time of a run.
	MedianSeconds float64 `json:"medianSeconds"`
	P95Seconds    float64 `json:"p95Seconds"`
	// Versus compares the subject with the first, and is nil for that one.
	Versus *Comparison `json:"versus,omitempty"`
	// Trials are the runs, in the order of the scenarios.
	Trials []*Trial `json:"trials"`
}

// A Comparison pairs two subjects' results, scenario by scenario.
type Comparison struct {
	// Difference is the mean gain in success rate.
	Difference float64 `json:"difference"`
	// Better and Worse name the scenarios that were passed more and less often.
	Better []string `json:"better,omitempty"`
	Worse  []string `json:"worse,omitempty"`
	// P is the chance of so uneven a split between equally good subjects: an exact, two-sided sign test.
	P float64 `json:"p"`
}

// A Trial is one run of one scenario.
type Trial struct {
	Subject  string `json:"subject"`
	Model    string `json:"model,omitempty"`
	Scenario string `json:"scenario"`
	// Repeat counts the scenario's runs, from 1.
	Repeat int  `json:"repeat"`
	Passed bool `json:"passed"`
	// Broken says that the run could not be judged, as when a provider is down.
	Broken bool `json:"broken,omitempty"`
	// Faults say why it did not pass.
	Faults []string `json:"faults,omitempty"`
	// Retries counts the calls that got feedback.
	Retries  int         `json:"retries"`
	Requests int         `json:"requests"`
	Usage    model.Usage `json:"usage"`
	Seconds  float64     `json:"seconds"`
	// Turns is the transcript. It ends with the first turn that failed.
	Turns []*Exchange `json:"turns"`
}

// An Exchange is what happened in one turn.
type Exchange struct {
	User string `json:"user"`
	// Offered names the tools that searches found or, if only selection is
	// checked, all that the model would have known.
	Offered []string `json:"offered,omitempty"`
	Steps   []Step   `json:"steps,omitempty"`
	Answer  string   `json:"answer,omitempty"`
}

// A Step is either something that the model said or a call that it made.
type Step struct {
	Text string `json:"text,omitempty"`
	Call *Call  `json:"call,omitempty"`
}

// A Call is a tool call with its outcome.
type Call struct {
	Tool string `json:"tool"`
	// Args are the arguments as mended. If the status is invalid they may not be JSON.
	Args   string      `json:"args"`
	Status loop.Status `json:"status"`
	// Result is what the model read.
	Result string `json:"result"`
	// InScript says that the latest script before it made the call. Its Result is shortened.
	InScript bool `json:"inScript,omitempty"`
	// Simulated says that the tool did not really run.
	Simulated bool `json:"simulated,omitempty"`

	builtin bool
}

// String returns the tool's name and the beginning of its arguments.
func (c *Call) String() string { return fmt.Sprintf("%.80s %.200s", c.Tool, c.Args) }

// ErrBelowThreshold means that a subject was measured, and fell short.
var ErrBelowThreshold = errors.New("below the threshold")

// Check returns nil if every subject reached the threshold. The error is
// [ErrBelowThreshold] if one fell short by its own faults, and another if the
// verdict hangs on runs that broke or are missing.
func (r *Report) Check() (err error) {
	if r.Missing > 0 {
		return fmt.Errorf("the evaluation ended with %s undone", count(r.Missing, "run"))
	}
	for _, s := range r.Results {
		switch {
		case ratio(s.Passed+s.Broken, s.Runs) < r.Threshold:
			return fmt.Errorf("%s passed %d of %s, %w of %s", s.Subject, s.Passed, count(s.Runs, "run"), ErrBelowThreshold, percent(r.Threshold))
		case s.Rate < r.Threshold || s.Broken == s.Runs:
			first := s.Trials[slices.IndexFunc(s.Trials, func(t *Trial) bool { return t.Broken })]
			err = fmt.Errorf("%s could not be judged: %d of %s broke, the first with: %s", s.Subject, s.Broken, count(s.Runs, "run"), first.Faults[0])
		}
	}
	return err
}

func newReport(p *plan, trials []*Trial) *Report {
	r := &Report{Version: reportVersion, SelectionOnly: p.SelectionOnly, Replayed: p.Replay != "", Threshold: max(0, cmp.Or(p.Threshold, 1))}
	for _, s := range p.builders {
		r.Results = append(r.Results, &Result{Subject: s.Name, Trials: []*Trial{}})
	}
	for i, t := range trials {
		if t == nil {
			r.Missing++
		} else {
			r.Results[i%len(r.Results)].add(t)
		}
	}
	for i, s := range r.Results {
		seconds := make([]float64, s.Runs)
		for j, t := range s.Trials {
			seconds[j] = t.Seconds
		}
		slices.Sort(seconds)
		s.MedianSeconds, s.P95Seconds = percentile(seconds, 50), percentile(seconds, 95)
		s.Rate = ratio(s.Passed, s.Runs)
		s.Low, s.High = interval(s.Rate, s.tallies())
		if i > 0 {
			s.Versus = compare(r.Results[0].tallies(), s.tallies())
		}
	}
	return r
}

func (s *Result) add(t *Trial) {
	s.Trials, s.Model = append(s.Trials, t), cmp.Or(s.Model, t.Model)
	s.Runs, s.Retries, s.Usage = s.Runs+1, s.Retries+t.Retries, s.Usage.Add(t.Usage)
	if t.Passed {
		s.Passed++
	}
	if t.Broken {
		s.Broken++
	}
}

// tallies returns a result for each scenario.
func (s *Result) tallies() (tallies []*Result) {
	for i, t := range s.Trials {
		if i == 0 || t.Scenario != s.Trials[i-1].Scenario {
			tallies = append(tallies, &Result{Subject: s.Subject})
		}
		last := tallies[len(tallies)-1]
		last.add(t)
		last.Rate = ratio(last.Passed, last.Runs)
	}
	return tallies
}

// scenario names the scenario of a tally.
func (s *Result) scenario() string { return s.Trials[0].Scenario }
