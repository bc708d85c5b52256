package names_test

import (
	"testing"

	"github.com/agentica-go/agentica/internal/names"
)

func TestSpellings(t *testing.T) {
	for _, c := range []struct{ name, snake, exported, unexported string }{
		{"orderID", "order_id", "OrderID", "orderID"},
		{"HTTPServer", "http_server", "HTTPServer", "httpServer"},
		{"userIDs", "user_ids", "UserIDs", "userIDs"},
		{"parseIPv6", "parse_ipv6", "ParseIpv6", "parseIpv6"},
		{"APIUsage", "api_usage", "APIUsage", "apiUsage"},
		{"issues/list-for-repo", "issues_list_for_repo", "IssuesListForRepo", "issuesListForRepo"},
		{"S3Bucket", "s3_bucket", "S3Bucket", "s3Bucket"},
		{"2fa", "2fa", "X2fa", "x2fa"},
		{"名前", "名前", "X名前", "x名前"},
		{"+", "", "X", "x"},
	} {
		got := [...]string{names.Snake(c.name), names.Exported(c.name), names.Unexported(c.name)}
		if want := [...]string{c.snake, c.exported, c.unexported}; got != want {
			t.Errorf("%q: got %q, want %q", c.name, got, want)
		}
	}
}
