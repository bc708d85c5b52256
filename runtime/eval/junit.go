package eval

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
)

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Time       string          `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value any    `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Error   *junitFailure `xml:"error"`
}

type junitFailure struct {
	Message    string `xml:"message,attr"`
	Transcript string `xml:",chardata"`
}

// WriteJUnit writes JUnit XML, with a suite for each subject and a case for each run.
func (r *Report) WriteJUnit(w io.Writer) error {
	var doc struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, s := range r.Results {
		doc.Suites = append(doc.Suites, junitSuiteOf(s))
	}
	if r.Missing > 0 { // or a dashboard would show an evaluation that was cut short as green
		doc.Suites = append(doc.Suites, junitSuite{Name: "eval", Tests: 1, Errors: 1, Time: "0", Cases: []junitCase{
			{Name: "complete", Class: "eval", Time: "0", Error: &junitFailure{Message: r.Check().Error()}},
		}})
	}
	data, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func junitSuiteOf(s *Result) junitSuite {
	suite := junitSuite{Name: s.Subject, Tests: s.Runs, Failures: s.Runs - s.Passed - s.Broken, Errors: s.Broken, Properties: []junitProperty{
		{"model", s.Model}, {"rate", s.Rate}, {"low", s.Low}, {"high", s.High},
		{"retries", s.Retries}, {"inputTokens", s.Usage.Input}, {"outputTokens", s.Usage.Output},
	}}
	repeated := slices.ContainsFunc(s.Trials, func(t *Trial) bool { return t.Repeat > 1 })
	seconds := 0.0
	for _, t := range s.Trials {
		c := junitCase{Name: t.Scenario, Class: s.Subject, Time: fmt.Sprintf("%.3f", t.Seconds)}
		if repeated {
			c.Name += fmt.Sprintf(" #%d", t.Repeat)
		}
		if !t.Passed {
			c.Failure = &junitFailure{strings.Join(t.Faults, "; "), t.Transcript()}
		}
		if t.Broken {
			c.Error, c.Failure = c.Failure, nil
		}
		suite.Cases, seconds = append(suite.Cases, c), seconds+t.Seconds
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	return suite
}
