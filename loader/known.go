package loader

import (
	"go/types"
	"regexp"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// standard describes the types that generated code decodes itself, or returns nil.
func standard(t types.Type) *ir.Schema {
	kind, ok := map[string]ir.Kind{
		"time.Time": ir.GoTime, "time.Duration": ir.GoDuration,
		"encoding/json.Number": ir.GoNumber, "encoding/json.RawMessage": ir.GoRaw, "encoding/json/jsontext.Value": ir.GoRaw,
	}[typeID(t)]
	if !ok {
		return nil
	}
	return ir.Builtin(kind, 0, "")
}

// A form is what a widely used type with its own methods looks like in JSON.
type form struct {
	kind                         ir.Kind
	types                        ir.Types
	format, pattern, description string
	nullable                     bool
}

func text(description string) form {
	return form{kind: ir.GoText, types: ir.String, description: description}
}

const (
	pgtype         = "github.com/jackc/pgx/pgtype"
	decimalPattern = `^-?[0-9]+(\.[0-9]+)?$`
	aDecimal       = `A decimal number such as "12.50".`
	anAddress      = `An IP address such as "192.0.2.1" or "2001:db8::1".`
)

var uuidForm = form{kind: ir.GoText, types: ir.String, format: "uuid"}

// forms is keyed by type, without the module's major version. A format stands
// only where the zero value has it too, since results must satisfy it.
var forms = map[string]form{
	"net.IP":             text(anAddress),
	"net/netip.Addr":     text(anAddress),
	"net/netip.AddrPort": text(`An IP address and port such as "192.0.2.1:443".`),
	"net/netip.Prefix":   text(`An IP network such as "192.0.2.0/24".`),
	"log/slog.Level":     text(`A log level: "DEBUG", "INFO", "WARN" or "ERROR".`),
	"regexp.Regexp":      text("A regular expression in RE2 syntax."),
	"math/big.Int":       {kind: ir.GoJSON, types: ir.Integer, description: "An integer of any size, in plain digits."},
	"math/big.Float":     text(aDecimal),
	"math/big.Rat":       text(`A fraction such as "3/4" or "0.75".`),

	"uuid.UUID":                   uuidForm,
	"github.com/google/uuid.UUID": uuidForm,
	"github.com/gofrs/uuid.UUID":  uuidForm,
	"github.com/oklog/ulid.ULID":  {kind: ir.GoText, types: ir.String, pattern: `^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$`, description: "A ULID."},

	"github.com/shopspring/decimal.Decimal": {kind: ir.GoJSON, types: ir.String | ir.Number, pattern: decimalPattern, description: aDecimal},
	"github.com/cockroachdb/apd.Decimal":    text(aDecimal),

	"cloud.google.com/go/civil.Date":     text(`A date such as "2026-01-31".`),
	"cloud.google.com/go/civil.Time":     text(`A time of day such as "15:04:05".`),
	"cloud.google.com/go/civil.DateTime": text(`A date and time without a zone, such as "2026-01-31T15:04:05".`),

	pgtype + ".UUID":        {kind: ir.GoJSON, types: ir.String, nullable: true, format: "uuid"},
	pgtype + ".Numeric":     {kind: ir.GoJSON, types: ir.Number, nullable: true},
	pgtype + ".Date":        {kind: ir.GoJSON, types: ir.String, nullable: true, format: "date"},
	pgtype + ".Timestamptz": {kind: ir.GoJSON, types: ir.String, nullable: true, format: "date-time"},
	pgtype + ".Timestamp":   {kind: ir.GoJSON, types: ir.String, nullable: true, description: `A date and time without a zone, such as "2026-01-31T15:04:05".`},
}

var majorVersion = regexp.MustCompile(`/v[0-9]+\b`)

func unversionedID(t types.Type) string { return majorVersion.ReplaceAllString(typeID(t), "") }

// known describes a widely used type, or returns nil.
func known(t types.Type) *ir.Schema {
	f, ok := forms[unversionedID(t)]
	if !ok {
		return nil
	}
	return &ir.Schema{
		Types: f.types, Nullable: f.nullable, Format: f.format, Pattern: f.pattern, Description: f.description,
		Go: &ir.Go{Kind: f.kind},
	}
}

// promotedKnown describes a struct that only embeds a known type, and has its MarshalJSON from it.
func promotedKnown(t types.Type) *ir.Schema {
	st, ok := t.Underlying().(*types.Struct)
	if !ok || st.NumFields() != 1 {
		return nil
	}
	if path, _ := method(t, "MarshalJSON", marshals); len(path) != 1 {
		return nil
	}
	s := known(st.Field(0).Type())
	if s == nil {
		s = standard(st.Field(0).Type())
	}
	if s != nil {
		s.Go.Kind = ir.GoJSON
	}
	return s
}

// wrapped returns the field that holds the value if t is a nullable wrapper:
// one of pgtype's scalars, or a Null type for database/sql, as that package,
// sqlc and the UUID and decimal libraries declare them.
func wrapped(t types.Type) *types.Var {
	named, isNamed := types.Unalias(t).(*types.Named)
	st, isStruct := t.Underlying().(*types.Struct)
	if !isNamed || !isStruct || st.NumFields() != 2 {
		return nil
	}
	value, valid := st.Field(0), st.Field(1)
	if _, pointers := deref(value.Type()); pointers > 0 || !value.Exported() || valid.Name() != "Valid" || !isBasic(valid.Type(), types.IsBoolean) {
		return nil
	}
	if strings.HasPrefix(unversionedID(t), pgtype+".") {
		if isBasic(value.Type(), types.IsConstType) && hasMethod(t, "MarshalJSON", marshals) {
			return value
		}
		return nil
	}
	// A wrapper with JSON methods of its own may look like anything, unless it is a known type's.
	scan, _, _ := types.LookupFieldOrMethod(t, true, nil, "Scan")
	plain := !hasMethod(t, "MarshalJSON", marshals) && !hasMethod(t, "UnmarshalJSON", unmarshals)
	library := known(value.Type()) != nil && strings.HasPrefix(typeID(value.Type()), named.Obj().Pkg().Path()+".")
	if !strings.HasPrefix(named.Obj().Name(), "Null") || scan == nil || !plain && !library || wrapped(value.Type()) != nil {
		return nil
	}
	return value
}
