package openapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentica-go/agentica/ir"
)

// Limits on what one load reads.
const (
	maxFileSize  = 256 << 20
	maxFiles     = 20_000
	maxRefChain  = 64
	fetchTimeout = time.Minute
)

// files reads each file of a document once.
type files struct {
	read   func(name string) ([]byte, error)
	byName map[string]*file
}

func (fs *files) open(name string) (node, error) {
	if !isURL(name) {
		name = path.Clean(filepath.ToSlash(name))
	}
	f := fs.byName[name]
	if f == nil {
		if len(fs.byName) == maxFiles {
			return node{}, fmt.Errorf("the document has more than %d files", maxFiles)
		}
		f = &file{name: name}
		fs.byName[name] = f
		var data []byte
		if data, f.err = fs.read(name); f.err == nil {
			f.err = f.parse(data)
		}
	}
	return node{value: f.root, file: f}, f.err
}

// resolve returns what a reference that stands at from points to.
func (fs *files) resolve(from node, ref string) (node, error) {
	name, fragment, _ := strings.Cut(ref, "#")
	root := node{value: from.file.root, file: from.file}
	if name != "" {
		name, err := relativeTo(from.file.name, name)
		if err == nil {
			root, err = fs.open(name)
		}
		if err != nil {
			return node{}, err
		}
	}
	fragment = unescape(fragment)
	if fragment != "" && fragment[0] != '/' {
		if anchor, ok := root.file.anchor(fragment); ok {
			return anchor, nil
		}
		fragment = "/" + fragment
	}
	// A schema that was pasted in whole still refers to its own $defs as if it were the root.
	for base := ""; ; {
		if target, ok := root.file.at(base + strings.TrimSuffix(fragment, "/")); ok {
			return target, nil
		}
		next := strings.IndexByte(from.pointer[min(len(base)+1, len(from.pointer)):], '/')
		if name != "" || next < 0 || !strings.HasPrefix(fragment, "/$defs/") && !strings.HasPrefix(fragment, "/definitions/") {
			return node{}, errors.New("nothing is there")
		}
		base = from.pointer[:len(base)+1+next]
	}
}

// follow returns the object that n is or refers to, with the members that
// stand beside each reference laid over it.
func (d *document) follow(n node) (node, error) {
	var beside ir.Object
	for range maxRefChain {
		object, _ := n.value.(ir.Object)
		ref := n.get("$ref").text()
		if ref == "" {
			if beside != nil {
				n.value = slices.Concat(beside, object)
			}
			return n, nil
		}
		for _, m := range object {
			if m.Key == "description" || m.Key == "summary" {
				beside = append(beside, m)
			}
		}
		target, err := d.files.resolve(n, ref)
		if err != nil {
			return node{file: n.file}, fmt.Errorf("$ref %q: %w", ref, err)
		}
		n = target
	}
	return node{file: n.file}, errors.New("its references go round in a cycle")
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func isURL(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

func relativeTo(base, ref string) (string, error) {
	switch {
	case isURL(ref):
		base = ref
	case !isURL(base) && path.IsAbs(ref):
		return unescape(ref), nil
	case !isURL(base):
		return path.Join(path.Dir(base), unescape(ref)), nil
	}
	u, err := url.Parse(base)
	if err == nil {
		u, err = u.Parse(ref)
	}
	if err != nil {
		return "", err
	}
	if !isURL(u.String()) {
		return "", errors.New("a document from the web cannot refer to a local file")
	}
	return u.String(), nil
}

// readBelow reads the root document, or what lies below its folder or an allowed one.
func readBelow(ctx context.Context, name, root string, allow []string) ([]byte, error) {
	if isURL(name) {
		if isURL(root) {
			folder, _ := relativeTo(root, ".")
			allow = append(slices.Clip(allow), folder)
		}
		return fetch(ctx, name, name == root, allow)
	}
	name = filepath.FromSlash(name)
	if name == filepath.Clean(root) {
		return readLimited(os.Open(name))
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	for _, dir := range append(slices.Clip(allow), filepath.Dir(root)) {
		absDir, _ := filepath.Abs(dir)
		if rel, err := filepath.Rel(absDir, abs); err == nil && filepath.IsLocal(rel) && !isURL(dir) {
			return readLimited(os.OpenInRoot(dir, rel)) // which no symbolic link can leave
		}
	}
	return nil, fmt.Errorf("%s is outside the document's folder; allow its folder to read it", name)
}

// fetch gets a URL. Unless the user named it, it and its redirects must be allowed.
func fetch(ctx context.Context, address string, named bool, allow []string) ([]byte, error) {
	check := func(req *http.Request, via []*http.Request) error {
		if len(via) > 10 {
			return errors.New("too many redirects")
		}
		place := req.URL.Scheme + "://" + req.URL.Host + path.Clean("/"+req.URL.Path) + "/"
		below := func(prefix string) bool {
			return isURL(prefix) && strings.HasPrefix(place, strings.TrimSuffix(unescape(prefix), "/")+"/")
		}
		if !named && !slices.ContainsFunc(allow, below) {
			return fmt.Errorf("%s is not fetched unless its URL is allowed", req.URL.Redacted())
		}
		return nil
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		err = check(req, nil)
	}
	if err != nil {
		return nil, err
	}
	resp, err := (&http.Client{CheckRedirect: check, Timeout: fetchTimeout}).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", req.URL.Redacted(), resp.Status)
	}
	return readLimited(resp.Body, nil)
}

func readLimited(r io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("a file of the document is larger than %d MiB", maxFileSize>>20)
	}
	return data, err
}
