package tool

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentica-go/agentica/ir"
)

// maxObjects bounds the objects that one session holds at a time.
const maxObjects = 100_000

// Objects holds the Go objects that one session has been handed, by handle.
//
// In JSON an object is {"$object":"User#1-K7F2QA"}, and under [WithObjects] a
// [Dispatcher] takes "User#1-K7F2QA.orders" as the name of a tool. A handle means
// nothing to any other Objects, so a model can reach only what it was given.
// The zero value is ready, and safe for concurrent use.
type Objects struct {
	mu        sync.Mutex
	suffix    string
	count     int
	closed    bool
	byHandle  map[string]*held
	byPointer map[identity]*held
	named     map[string]*Tool
}

type identity struct {
	class   string
	pointer any
}

type held struct {
	Object
	handle  string
	members func() Set
	release func() // for an iterator
}

type objectsKey struct{}

// WithObjects returns a context whose calls take and return the objects of o.
func WithObjects(ctx context.Context, o *Objects) context.Context {
	return context.WithValue(ctx, objectsKey{}, o)
}

// ObjectsOf returns the context's Objects, or nil.
func ObjectsOf(ctx context.Context) *Objects {
	o, _ := ctx.Value(objectsKey{}).(*Objects)
	return o
}

// Marshal returns the JSON of v, holding on to any objects in it. They may be
// v itself, a slice of them, or inside a value that generated code has [Encoded].
func (o *Objects) Marshal(v any) (json.RawMessage, error) {
	switch v := v.(type) {
	case Object:
		return encoded(func(e *Encoder) { e.Object(v) }).run(&Encoder{objects: o})
	case []Object:
		return o.Marshal(Encoded(func(e *Encoder) {
			e.Open('[')
			for _, object := range v {
				e.Object(object)
			}
			e.Close(']')
		}))
	case encoded:
		return v.run(&Encoder{objects: o})
	}
	return marshal(v)
}

// hold returns the handle of an object. The same pointer keeps the same handle.
func (o *Objects) hold(object Object, release func()) (string, error) {
	if o == nil {
		return "", errors.New("an object can only be handed to a session: see tool.WithObjects")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	id, shared := object.identity()
	switch {
	case shared && o.byPointer[id] != nil:
		return o.byPointer[id].handle, nil
	case o.closed:
		return "", errors.New("the session has ended")
	case len(o.byHandle) >= maxObjects:
		return "", Public(fmt.Errorf("the session holds %d objects, which is the most", maxObjects))
	case o.byHandle == nil:
		o.suffix, o.byHandle, o.byPointer = rand.Text()[:6], map[string]*held{}, map[identity]*held{}
	}
	o.count++
	h := &held{object, object.Class.Name + "#" + strconv.Itoa(o.count) + "-" + o.suffix, sync.OnceValue(object.Members), release}
	if o.byHandle[h.handle] = h; shared {
		o.byPointer[id] = h
	}
	return h.handle, nil
}

func (o Object) identity() (id identity, ok bool) {
	if reflect.ValueOf(o.Value).Kind() != reflect.Pointer {
		return id, false
	}
	return identity{o.Class.Name, o.Value}, true
}

func (o *Objects) find(handle string) *held {
	if o == nil {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byHandle[handle]
}

// Get returns the object that a handle stands for.
func (o *Objects) Get(handle string) (Object, bool) {
	if h := o.find(handle); h != nil {
		return h.Object, true
	}
	return Object{}, false
}

// Value returns the Go value behind a handle, or nil. It suits [validate.Options].
func (o *Objects) Value(handle string) any {
	object, _ := o.Get(handle)
	return object.Value
}

// In returns the handles in a JSON text that stand for objects of o.
func (o *Objects) In(text string) (handles []string) {
	for _, rest := range strings.Split(text, `"`+ir.HandleKey+`":"`)[1:] {
		if handle, _, _ := strings.Cut(rest, `"`); o.find(handle) != nil {
			handles = append(handles, handle)
		}
	}
	return handles
}

// Define lets this session alone call t by that name, or nothing if t is nil.
// Filters and policies still see the tool's own name.
func (o *Objects) Define(name string, t *Tool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.named == nil {
		o.named = map[string]*Tool{}
	}
	o.named[name] = t
}

// member returns the tool that was defined as name, or that "HANDLE.member" names, or nil.
func (o *Objects) member(name string) *Tool {
	if o == nil {
		return nil
	}
	handle, member, _ := strings.Cut(name, ".")
	o.mu.Lock()
	h, named := o.byHandle[handle], o.named[name]
	o.mu.Unlock()
	if h == nil {
		return named
	}
	members, want := h.members(), h.Class.Name+"."+member
	if i := slices.IndexFunc(members, func(t *Tool) bool { return t.Name == want }); i >= 0 {
		return members[i]
	}
	return nil
}

// Release lets go of an object. An iterator is stopped.
func (o *Objects) Release(handle string) {
	o.mu.Lock()
	h := o.byHandle[handle]
	if h != nil {
		id, _ := h.identity()
		delete(o.byHandle, handle)
		delete(o.byPointer, id)
	}
	o.mu.Unlock()
	if h != nil && h.release != nil {
		h.release()
	}
}

// Close lets go of every object, and holds no more.
func (o *Objects) Close() {
	o.mu.Lock()
	all := o.byHandle
	o.closed, o.byHandle, o.byPointer, o.named = true, nil, nil, nil
	o.mu.Unlock()
	for _, h := range all {
		if h.release != nil {
			h.release()
		}
	}
}
