package ir

// An API is what the operations of one OpenAPI document share.
type API struct {
	Title string `json:"title,omitempty"`
}

// HTTP says how a tool's arguments become a request.
type HTTP struct {
	Method string `json:"method"`
	Path   string `json:"path"`
}
