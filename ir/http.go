package ir

// An API is what the operations of one OpenAPI document share.
type API struct {
	Title   string   `json:"title,omitempty"`
	Version string   `json:"version,omitempty"`
	Server  Server   `json:"server"`
	Schemes []Scheme `json:"securitySchemes,omitempty"`
	// Assumed says that the document describes no scheme, so that the first
	// two here are the usual ones, bearer and basic.
	Assumed bool `json:"schemesAssumed,omitempty"`
	// Origin is set in a generated package, so that it can be generated again.
	Origin *Origin `json:"origin,omitempty"`
}

// An Origin is a document and the way in which it was read. Its paths have
// forward slashes and are relative to the generated package.
type Origin struct {
	Document string `json:"document"`
	Override string `json:"override,omitempty"`
	DocumentOptions
}

// DocumentOptions say how to read an OpenAPI document.
type DocumentOptions struct {
	// Tags, Paths, Methods and IDs choose operations. An operation must pass
	// each list: match one of its patterns, and none that starts with "!".
	// In a pattern, * stands for any text. A path also matches those below it,
	// and an id is the document's or the tool's name.
	Tags    []string `json:"tags,omitempty"`
	Paths   []string `json:"paths,omitempty"`
	Methods []string `json:"methods,omitempty"`
	IDs     []string `json:"ids,omitempty"`

	// Allow lists the folders and URLs, beside the document's own folder,
	// below which references may lead.
	Allow []string `json:"allow,omitempty"`
	// URL is where the document is published. Relative servers start from it.
	URL string `json:"url,omitempty"`
	// NotSecret lists parameters that look like credentials and are not.
	NotSecret []string `json:"notSecret,omitempty"`
}

// A Server is where requests go. Its URL may be relative, and may have {variables}.
type Server struct {
	URL       string           `json:"url"`
	Variables []ServerVariable `json:"variables,omitempty"`
}

// A ServerVariable is a part of a server's URL that the application may choose.
type ServerVariable struct {
	Name    string   `json:"name"`
	Default string   `json:"default,omitempty"`
	Enum    []string `json:"enum,omitempty"`
}

// A Place is a part of a request.
type Place string

// The places.
const (
	InPath        Place = "path"
	InQuery       Place = "query"
	InQueryString Place = "querystring" // the whole query, as one value
	InHeader      Place = "header"
	InCookie      Place = "cookie"
	InForm        Place = "form" // a field of a form or multipart body
)

// A Scheme says where a credential goes.
type Scheme struct {
	Name string `json:"name"`
	In   Place  `json:"in"`
	// Key names the header, parameter, cookie or field.
	Key string `json:"key"`
	// Prefix is the word before the credential, such as Bearer or Basic.
	Prefix string `json:"prefix,omitempty"`
	// Secondary marks a secret other than the one that identifies the caller.
	Secondary bool `json:"secondary,omitempty"`
}

// HTTP says how a tool's arguments become a request.
type HTTP struct {
	// ID is the document's name for the operation, if it has one.
	ID     string `json:"operationId,omitempty"`
	Method string `json:"method"`
	Path   string `json:"path"`
	// Query is encoded text that starts the query of every request.
	Query string `json:"query,omitempty"`
	// Server is set if the operation has its own.
	Server *Server     `json:"server,omitempty"`
	Params []HTTPParam `json:"parameters,omitempty"`
	Body   *HTTPBody   `json:"body,omitempty"`
	Accept string      `json:"accept,omitempty"`
	// Headers lists the response headers that the document describes.
	Headers []string `json:"responseHeaders,omitempty"`
	// Security lists the sets of schemes, by name, of which a request needs one.
	Security [][]string `json:"security,omitempty"`
	// Credentials are the parameters that hold a secret, and so are no arguments.
	Credentials []Credential `json:"credentials,omitempty"`
	// Hosts are the arguments that the application fills.
	Hosts []HostArg `json:"hostArguments,omitempty"`
}

// A HostArg is a host-only value and the keys that lead to its place in the arguments.
type HostArg struct {
	Name string   `json:"name"`
	Path []string `json:"path"`
}

// A Credential is a parameter that the application fills as a [Scheme] says.
type Credential struct {
	Scheme   string `json:"scheme"`
	Required bool   `json:"required,omitempty"`
}

// An HTTPParam says how one value is written: a parameter, or a field of a body.
type HTTPParam struct {
	Name string `json:"name"`
	// Arg is the key in the tool's arguments, if that is not Name.
	Arg string `json:"arg,omitempty"`
	In  Place  `json:"in,omitempty"`
	// Style is OpenAPI's, or tabDelimited. With neither it nor a MediaType, a
	// field of a body repeats for a list and is JSON for an object.
	Style         string `json:"style,omitempty"`
	Explode       bool   `json:"explode,omitempty"`
	AllowReserved bool   `json:"allowReserved,omitempty"`
	MediaType     string `json:"mediaType,omitempty"`
	// Default is sent if the argument is absent.
	Default string `json:"default,omitempty"`
	// File marks a field that is given as base64 and sent as bytes, and
	// Filename is the key beside it that holds its name.
	File     bool   `json:"file,omitempty"`
	Filename string `json:"filename,omitempty"`
}

// Key returns the key that holds the value in the tool's arguments.
func (p HTTPParam) Key() string {
	if p.Arg != "" {
		return p.Arg
	}
	return p.Name
}

// A BodyKind is a way to write a request's body.
type BodyKind string

// The kinds of body.
const (
	JSONBody      BodyKind = "json"
	FormBody      BodyKind = "form"
	MultipartBody BodyKind = "multipart"
	TextBody      BodyKind = "text"
	BinaryBody    BodyKind = "binary" // given as base64
)

// An HTTPBody says how an argument becomes a request's body.
type HTTPBody struct {
	Arg       string   `json:"arg"`
	Kind      BodyKind `json:"kind"`
	MediaType string   `json:"mediaType"`
	// Fields lists the fields of a form that are not written the default way.
	Fields []HTTPParam `json:"fields,omitempty"`
}
