package provider

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
)

// A Failure is a vendor's refusal, sent as a status or in the middle of a stream.
type Failure struct {
	// Status is below 400 for an error in a stream.
	Status int
	// Body is the error object, with or without its {"error": ...} wrapper, or plain text.
	Body string
	// Request and Response are read for their headers. Either may be nil.
	Request  *http.Request
	Response *http.Response
	Err      error
}

func (f *Failure) Error() string { return f.Body }

// No vendor but OpenAI has a code for these, so their words must do.
var (
	overflowWords = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|prompt is too long|maximum context length|` +
		`exceeds? (the )?(available |model's )?context (size|limit|window|length)|exceeds the maximum number of tokens`)
	quotaWords = regexp.MustCompile(`insufficient_quota|billing_error|billing_hard_limit|spend_limit_reached|credit balance is too low|"quotaId": ?"[^"]*PerDay`)
)

// classify names a failure, and reports whether the same request may yet succeed.
func classify(err error) (failure *model.Error, transient bool) {
	if own, ok := errors.AsType[*model.Error](err); ok {
		return own, false
	}
	f, ok := errors.AsType[*Failure](err)
	if !ok {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return &model.Error{Kind: model.ErrUnavailable, Message: err.Error(), Err: err}, !untrusted
	}

	body := gjson.Parse(f.Body)
	for _, wrapper := range []string{"0", "error"} { // Gemini's compatible endpoint sends a list
		if inner := body.Get(wrapper); inner.Exists() && (inner.IsObject() || !body.Get("message").Exists()) {
			body = inner
		}
	}
	failure = &model.Error{Message: f.message(body), Err: f.Err}
	status := f.Status
	if status >= http.StatusBadRequest {
		failure.Status = status
	} else {
		status = streamStatus(body)
	}
	failure.Kind = kind(status, f.Body)
	transient = failure.Kind == model.ErrRateLimited || failure.Kind == model.ErrUnavailable //nolint:errorlint // kinds are bare sentinels

	var header http.Header
	if f.Response != nil && failure.Status != 0 {
		header = f.Response.Header
	}
	if verdict, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		transient = verdict
	}
	failure.RetryAfter = retryAfter(header, body)
	return failure, transient
}

func kind(status int, body string) error {
	switch {
	case status == http.StatusPaymentRequired, quotaWords.MatchString(body):
		return model.ErrQuota
	case status == http.StatusTooManyRequests:
		return model.ErrRateLimited
	case status == http.StatusRequestEntityTooLarge, overflowWords.MatchString(body):
		return model.ErrContextOverflow
	case status == http.StatusUnauthorized, status == http.StatusForbidden, strings.Contains(body, "API_KEY_INVALID"):
		return model.ErrAuth
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= http.StatusInternalServerError:
		return model.ErrUnavailable
	}
	return model.ErrInvalidRequest
}

// streamStatus returns the status that an error would have had before the stream began.
func streamStatus(body gjson.Result) int {
	code := body.Get("code")
	if status := int(code.Int()); status >= http.StatusBadRequest && status < 600 {
		return status
	}
	words := code.Str + " " + body.Get("type").Str
	switch {
	case strings.Contains(words, "rate_limit"):
		return http.StatusTooManyRequests
	case strings.Contains(words, "authentication"), strings.Contains(words, "permission"):
		return http.StatusForbidden
	case strings.Contains(words, "invalid"), strings.Contains(words, "not_found"), strings.Contains(words, "policy"):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func retryAfter(header http.Header, body gjson.Result) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil && header.Get("Retry-After-Ms") == "" {
		return max(time.Until(date), 0)
	}
	for _, text := range []string{
		header.Get("Retry-After-Ms") + "ms",
		header.Get("Retry-After") + "s",
		body.Get("details.#.retryDelay|0").Str,
	} {
		if wait, err := time.ParseDuration(text); err == nil && wait >= 0 {
			return max(wait, time.Nanosecond) // zero would mean that the vendor said nothing
		}
	}
	return 0
}

// message returns the vendor's explanation, shortened, and without the
// credentials that some gateways quote back.
func (f *Failure) message(body gjson.Result) string {
	text := cmp.Or(body.Get("message").Str, body.Get("detail").Str, body.Str, f.Body)
	if f.Request != nil {
		for _, name := range []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
			// A shorter value is a local server's dummy key, and may be an ordinary word.
			if secret := strings.TrimPrefix(f.Request.Header.Get(name), "Bearer "); len(secret) >= 8 {
				text = strings.ReplaceAll(text, secret, "[redacted]")
			}
		}
	}
	const limit = 2000
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.TrimSpace(text)
}
