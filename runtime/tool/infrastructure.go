package tool

import (
	"database/sql/driver"
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// infrastructurePackages are those whose errors name hosts, paths, queries or
// tables. They are known by import path, so that none has to be linked.
var infrastructurePackages = []string{
	"net", "os", "io/fs", "syscall", "crypto/tls", "crypto/x509", "runtime",
	"github.com/jackc", "github.com/lib/pq", "github.com/go-sql-driver", "github.com/mattn/go-sqlite3", "modernc.org/sqlite",
	"github.com/ncruces/go-sqlite3", "github.com/microsoft/go-mssqldb", "github.com/sijms/go-ora", "github.com/godror",
	"github.com/ClickHouse", "go.mongodb.org", "github.com/redis", "github.com/go-redis", "github.com/gocql",
}

// applicationCodes are the gRPC codes with which a service answers its caller.
// The others come with addresses, or with errors that nobody worded.
var applicationCodes = []string{
	"InvalidArgument", "NotFound", "AlreadyExists", "PermissionDenied", "ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange", "Unimplemented",
}

// infrastructure reports whether a network, file or database error is in err's tree.
func infrastructure(err error) bool {
	switch e := err.(type) { //nolint:errorlint // each node of the tree is examined in turn
	case nil:
		return false
	case *url.Error:
		return e.Op != "parse"
	case interface{ SQLState() string }:
		return true
	case interface{ Unwrap() []error }:
		if slices.ContainsFunc(e.Unwrap(), infrastructure) {
			return true
		}
	}
	t := reflect.TypeOf(err)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() == "ParseError" || t.PkgPath() == "net/netip" { // about the caller's own input
		return false
	}
	if t.PkgPath() == "google.golang.org/grpc/internal/status" {
		code, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "rpc error: code = "), " ")
		return !slices.Contains(applicationCodes, code)
	}
	if strings.HasPrefix(t.PkgPath(), "github.com/jackc/pgx") && err.Error() == "no rows in result set" {
		return false
	}
	return errors.Is(err, driver.ErrBadConn) || infrastructure(errors.Unwrap(err)) ||
		slices.ContainsFunc(infrastructurePackages, func(prefix string) bool {
			return strings.HasPrefix(t.PkgPath()+"/", prefix+"/")
		})
}
