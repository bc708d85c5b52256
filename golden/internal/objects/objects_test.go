package objects_test

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/golden/internal/objects"
	"github.com/agentica-go/agentica/golden/internal/objects/mail"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
)

type session struct {
	*testing.T
	tool.Objects
	tool.Dispatcher
}

func (s *session) ctx() context.Context { return tool.WithObjects(s.Context(), &s.Objects) }

var handle = regexp.MustCompile(`\w+#\d+-\w+`)

func (s *session) hold(o tool.Object) string {
	text, err := s.Marshal(o)
	if err != nil {
		s.Fatal(err)
	}
	return handle.FindString(string(text))
}

// call checks a result with its handles' random part taken out, and returns the first of them.
func (s *session) call(name, arguments, want string) string {
	s.Helper()
	got := s.Dispatch(s.ctx(), tool.Request{Name: name, Arguments: arguments}).Text()
	plain := handle.ReplaceAllStringFunc(got, func(h string) string { return h[:strings.IndexByte(h, '-')] })
	if !strings.Contains(plain, want) {
		s.Errorf("%s(%s):\n got %s\nwant %s", name, arguments, plain, want)
	}
	return handle.FindString(got)
}

func newSession(t *testing.T) (*session, *objects.DB, string) {
	s := &session{T: t}
	t.Cleanup(s.Close)
	db := &objects.DB{Name: "main", Users: []*objects.User{objects.NewUser("ann", "tea"), objects.NewUser("bob")}}
	return s, db, s.hold(objects.DBObject(db))
}

func TestReturnedObjectsAreUsable(t *testing.T) {
	s, db, root := newSession(t)
	s.call(root+".name", "", "main")
	s.call(root+".get_user", `{"name":"eve"}`, "null")
	ann := s.call(root+".get_user", `{"name":"ann"}`, `{"$object":"User#2"}`)
	s.call(root+".page", `{"size":1}`, `[[{"$object":"User#2"}],true]`)
	order := s.call(ann+".orders", "", `[{"$object":"Order#3"}]`)

	s.call(order+".cancel", "", "needs approval")
	s.Policies = []tool.Policy{tool.Allow.For("Order.*")}
	s.call(order+".cancel", "", "Done.")
	s.call(root+".promote", `{"user":{"$object":"`+ann+`"}}`, "Done.")
	if db.Admin != db.Users[0] || !db.Admin.Orders()[0].Canceled {
		t.Errorf("the admin is %+v", db.Admin)
	}
}

func TestHandlesCannotBeForged(t *testing.T) {
	s, db, root := newSession(t)
	other, _, otherRoot := newSession(t)
	foreign := other.call(otherRoot+".get_user", `{"name":"ann"}`, "User#2")
	own := s.call(root+".get_user", `{"name":"ann"}`, "User#2")
	s.Release(own)
	for _, h := range []string{foreign, own, root, "User#2"} {
		s.call(root+".promote", `{"user":{"$object":"`+h+`"}}`, "user: expected a User object of this session")
		if h != root {
			s.call(h+".orders", "", "no such object")
		}
	}
	for _, member := range []string{"orders", "password", "users", "log"} {
		s.call(root+"."+member, "", "There is no tool")
	}
	s.Close()
	if s.call(root+".name", "", "no such object"); db.Admin != nil {
		t.Error("a forged handle was taken")
	}
}

func TestApprovalBindsTheObject(t *testing.T) {
	s, _, _ := newSession(t)
	prepare := func(o *objects.Order) *tool.Call {
		call, failure := s.Prepare(s.ctx(), tool.Request{ID: "1", Name: s.hold(objects.OrderObject(o)) + ".cancel"})
		if failure != nil {
			t.Fatal(failure)
		}
		return call
	}
	var approved, other objects.Order
	if s.Dispatcher.Run(s.ctx(), prepare(&other), prepare(&approved).Approve()); other.Canceled {
		t.Error("an approval served another object")
	}
}

func TestIteratorsAreLazy(t *testing.T) {
	s, db, root := newSession(t)
	all := s.call(root+".all", `{"fail":true}`, "Iterator#2")
	s.call(all+".next", "", `[{"$object":"User#3"}]`) // so the call's context has outlasted the call
	s.call(all+".next", "", `[{"$object":"User#4"}]`)
	s.call(all+".next", "", "failed: no more")
	s.call(all+".next", "", "[]")
	s.call(s.call(root+".numbered", "", "Iterator")+".next", "", `[[0,{"$object":"User#3"}]]`)
	s.call(s.call(root+".all", `{"fail":false}`, "Iterator")+".next", "", "User#3")
	if s.Close(); db.Stopped != 2 {
		t.Errorf("%d iterators were stopped", db.Stopped)
	}
}

func TestConstructors(t *testing.T) {
	s, db, _ := newSession(t)
	s.Registry = &tool.Registry{}
	for _, c := range tool.Reachable(objects.DBObject(db).Class) {
		if c.New != nil {
			_ = s.Registry.Add(c.New())
		}
	}
	s.call(s.call("User", `{"name":"cy","items":["jam"]}`, "User#2")+".orders", "", "Order#3")
	s.call(s.call("Order", `{"item":"tea"}`, "Order#4")+".item", "", "tea")
	s.call("DB", `{}`, "There is no tool")
}

func TestExposedType(t *testing.T) {
	s, _, _ := newSession(t)
	client := s.hold(objects.MailObject(&mail.Client{Token: "secret", Region: "eu", Outbox: &mail.Outbox{}}))
	s.call(client+".region", "", "eu")
	outbox := s.call(client+".outbox", "", "Outbox#3")
	s.call(outbox+".send", `{"to":"ann"}`, "needs approval")
	s.Policies = []tool.Policy{tool.Allow.For("Outbox.send")}
	s.call(outbox+".send", `{"to":"ann"}`, "Done.")
	s.call(outbox+".list", "", `[{"to":"ann"}]`)
	for _, name := range []string{client + ".token", client + ".admin", outbox + ".send_all", outbox + ".list_to"} {
		s.call(name, "", "There is no tool")
	}
}

func TestManifestListsTheWholeSurface(t *testing.T) {
	data, err := os.ReadFile(ir.ManifestFile)
	if err != nil {
		t.Fatal(err)
	}
	p, _, err := ir.ReadManifest(data)
	if err != nil {
		t.Fatal(err)
	}
	var listed, reachable []string
	for _, member := range p.Members() {
		listed = append(listed, member.Name)
	}
	for _, c := range tool.Reachable(objects.DBObject(nil).Class, objects.MailObject(nil).Class) {
		if c.New != nil {
			reachable = append(reachable, c.New().Name)
		}
		for _, member := range c.Members(nil) {
			reachable = append(reachable, member.Name)
		}
	}
	if slices.Sort(listed); len(listed) < 10 || !slices.Equal(listed, slices.Sorted(slices.Values(reachable))) {
		t.Errorf("listed %q\nreachable %q", listed, reachable)
	}
	if again, _ := p.Manifest(); string(again) != string(data) {
		t.Error("the manifest does not open whole")
	}
	i := slices.IndexFunc(p.Classes, func(c *ir.Class) bool { return c.Name == "DB" })
	const want = `[{"name":"Log","reason":"*os.File is not plain data, and its package is not exposed"}]`
	if got, _ := json.Marshal(p.Classes[i].Skipped); string(got) != want {
		t.Errorf("skipped: %s", got)
	}
}
