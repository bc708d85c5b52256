// Package storetest checks that an [agent.Store] keeps its contract.
package storetest

import (
	"errors"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

// Run tests the stores that open returns. Each must be empty.
func Run(t *testing.T, open func(t *testing.T) agent.Store) {
	for name, test := range map[string]func(suite){
		"AppendAndLoad": suite.appendAndLoad,
		"NoFork":        suite.noFork,
		"Owners":        suite.owners,
		"AnyKey":        suite.anyKey,
		"Delete":        suite.delete,
		"ListAndExpire": suite.listAndExpire,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, open(t)}) })
	}
}

type suite struct {
	*testing.T
	store agent.Store
}

func turn(text string) loop.Entry {
	return loop.Entry{Time: time.Unix(1_800_000_000, 5).UTC(), Fact: &loop.Turn{Input: []model.Part{model.Text(text)}}}
}

func (s suite) create(owner, id, text string) (agent.Key, []loop.Entry) {
	s.Helper()
	key := agent.Key{Owner: owner, ID: id}
	entries := []loop.Entry{{Fact: &loop.Header{Version: loop.Version, ID: id, Owner: owner}}, turn(text)}
	s.is(s.store.Append(s.Context(), key, 0, entries), nil)
	return key, entries
}

func (s suite) is(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got error %v, want %v", err, want)
	}
}

func (s suite) equal(got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Fatalf("got %+v, want %+v", got, want)
	}
}

func (s suite) load(key agent.Key, from int) []loop.Entry {
	s.Helper()
	entries, err := s.store.Load(s.Context(), key, from)
	s.is(err, nil)
	return entries
}

func (s suite) titles(owner string) (titles []string) {
	s.Helper()
	list, err := s.store.List(s.Context(), owner)
	s.is(err, nil)
	for _, summary := range list {
		titles = append(titles, summary.ID+" "+summary.Title)
	}
	return titles
}

// absent checks that nothing reaches a conversation under key.
func (s suite) absent(key agent.Key) {
	s.Helper()
	ctx := s.Context()
	_, err := s.store.Load(ctx, key, 0)
	s.is(err, agent.ErrNotFound)
	_, err = s.store.Artifact(ctx, key, "a")
	s.is(err, agent.ErrNotFound)
	s.is(s.store.PutArtifact(ctx, key, "a", []byte("x")), agent.ErrNotFound)
	s.is(s.store.Append(ctx, key, 2, []loop.Entry{turn("x")}), agent.ErrNotFound)
	s.is(s.store.Delete(ctx, key), agent.ErrNotFound)
}

func (s suite) appendAndLoad() {
	key, first := s.create("ada", "one", "hello")
	more := []loop.Entry{turn("line\nbreak \x00 \"length\":7} 語"), turn("third")}
	for _, at := range []int{0, 1, 3} {
		s.is(s.store.Append(s.Context(), key, at, more), agent.ErrConflict)
	}
	s.is(s.store.Append(s.Context(), key, 2, more), nil)
	s.equal(s.load(key, 0), append(first, more...))
	s.equal(s.load(key, 3), more[1:])
	s.equal(len(s.load(key, 4)), 0)
}

func (s suite) noFork() {
	key, _ := s.create("ada", "one", "hello")
	for at := 2; at < 12; at++ {
		var wins atomic.Int32
		var wg sync.WaitGroup
		for writer := range 8 {
			wg.Go(func() {
				if err := s.store.Append(s.Context(), key, at, []loop.Entry{turn(strconv.Itoa(writer))}); err == nil {
					wins.Add(1)
				} else if !errors.Is(err, agent.ErrConflict) {
					s.Error(err)
				}
			})
		}
		wg.Wait()
		s.equal(wins.Load(), int32(1))
	}
	s.equal(len(s.load(key, 0)), 12)
}

func (s suite) owners() {
	key, _ := s.create("ada", "one", "hello")
	s.is(s.store.PutArtifact(s.Context(), key, "a", []byte("secret\xff")), nil)
	for _, other := range []string{"", "Ada", "bob", "bob/../ada"} {
		s.absent(agent.Key{Owner: other, ID: "one"})
		s.equal(len(s.titles(other)), 0)
	}
	data, err := s.store.Artifact(s.Context(), key, "a")
	s.is(err, nil)
	s.equal(string(data), "secret\xff")
	_, err = s.store.Artifact(s.Context(), key, "b")
	s.is(err, agent.ErrNotFound)
}

func (s suite) anyKey() {
	for _, name := range []string{"", ".", "..", "../up", `a\b`, "CON", "語", "log.jsonl"} {
		key, entries := s.create(name, name, "hello")
		s.is(s.store.PutArtifact(s.Context(), key, name, []byte("x")), nil)
		s.equal(s.load(key, 0), entries)
		s.equal(s.titles(name), []string{name + " hello"})
	}
}

func (s suite) delete() {
	key, _ := s.create("ada", "one", "hello")
	s.is(s.store.PutArtifact(s.Context(), key, "a", []byte("x")), nil)
	s.is(s.store.Delete(s.Context(), key), nil)
	s.absent(key)
	s.create("ada", "one", "again")
	_, err := s.store.Artifact(s.Context(), key, "a")
	s.is(err, agent.ErrNotFound)
}

func (s suite) listAndExpire() {
	const tick = 30 * time.Millisecond // a file system's clock may be coarse
	revived, _ := s.create("ada", "one", "first")
	stale, _ := s.create("ada", "two", " second\nmessage ")
	s.create("bob", "three", "third")
	time.Sleep(tick)
	cutoff := time.Now()
	time.Sleep(tick)
	s.is(s.store.Append(s.Context(), revived, 2, []loop.Entry{turn("more")}), nil)
	s.equal(s.titles("ada"), []string{"one first", "two second message"})

	n, err := s.store.Expire(s.Context(), cutoff)
	s.is(err, nil)
	s.equal(n, 2)
	s.absent(stale)
	s.equal(s.titles("ada"), []string{"one first"})
}
