package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/scratch"
)

// driftShop is a package in which ' stands for a backquote, and DIR for its folder.
var driftShop = map[string]string{
	"shop.go": `package shop

import (
	"context"

	"example.com/scratch/DIR/money"
)

// Shop sells books.
//
//agentica:tools
type Shop struct{}

// Search finds books by title or author.
//
//agentica:readonly
func (s *Shop) Search(ctx context.Context, q Query) ([]Book, error) { return nil, nil }

// Refund returns the money for an order.
//
//agentica:destructive
func (s *Shop) Refund(ctx context.Context, orderID int64, amount money.Amount, reason *string) error { return nil }

// Pay settles an order.
func (s *Shop) Pay(orderID int32, with Payment) {}

//agentica:ignore
func (s *Shop) Wipe() {}

type Query struct {
	// Text is matched against title and author.
	Text  string 'json:"text" jsonschema:"minLength=2"'
	Genre Genre  'json:"genre,omitempty"'
	Limit int    'json:"limit,omitempty" jsonschema:"minimum=1,maximum=50,default=10"'
	User  string 'json:"-" agentica:"host"'
	Or    []Query 'json:"or,omitempty"'
}

type Genre string

const (
	Crime  Genre = "crime"
	Poetry Genre = "poetry"
	Travel Genre = "travel"
)

type Book struct {
	Title string 'json:"title"'
	Pages int    'json:"pages"'
}

//agentica:union kind
type Payment interface{ payment() }

type Card struct {
	Number string 'json:"number"'
}

type Cash struct{}

type Voucher struct{}

func (Card) payment() {}
func (Cash) payment() {}
func (Voucher) payment() {}
`,
	"money/money.go": `package money

type Amount struct {
	Cents int64 'json:"cents"'
}
`,
}

var driftPets = map[string]string{"pets.yaml": `openapi: 3.0.3
info: {title: Pets, version: "1"}
servers: [{url: "http://127.0.0.1/v1"}]
paths:
  /pets:
    get:
      operationId: listPets
      summary: Lists the pets.
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
      responses:
        "200":
          description: The pets.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}}}
    post:
      operationId: addPet
      summary: Adds a pet.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}
      responses: {"204": {description: Added.}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Pet:
      type: object
      required: [name]
      properties:
        name: {type: string}
`}

// A sourceChange replaces text in a file. With no old text it appends, and with "*" it replaces or deletes the whole.
type sourceChange struct {
	name, file, old, new string
	// check and diff are the exit statuses of check, and of diff against the revision before.
	check, diff int
	message     string
}

var sourceChanges = []sourceChange{
	{"function body", "shop.go", "{ return nil, nil }", "{ return []Book{}, nil }", 0, 0, ""},
	{"comment wrapped anew", "shop.go", "finds books by", "finds\n// books by", 0, 0, ""},
	{"unexported method", "shop.go", "", "func (s *Shop) restock() {}\n", 0, 0, ""},
	{"CRLF source", "shop.go", "\n", "\r\n", 0, 0, ""},
	{"CRLF code", "agentica_gen.go", "\n", "\r\n", 0, 0, ""},
	{"CRLF manifest", "agentica.json", "\n", "\r\n", 0, 0, ""},
	{"CRLF document", "pets.yaml", "\n", "\r\n", 0, 0, ""},

	{"tool's comment", "shop.go", "by title or author.\n//", "by ISBN.\n//", 1, 0, `shop.go:17:16: wording: search: the tool has a new description: "Search finds books by ISBN."`},
	{"field's comment", "shop.go", "against title and author", "exactly", 1, 0, "shop.go:32:2: wording: search: `text` has a new description"},
	{"parameter required", "shop.go", "reason *string", "reason string", 1, 1, "shop.go:22:80: breaking: refund: `reason` is now required"},
	{"parameter optional", "shop.go", "orderID int64", "orderID *int64", 1, 0, "compatible: refund: `order_id` is now optional"},
	{"parameter removed", "shop.go", ", reason *string", "", 1, 1, "breaking: refund: `reason` is gone"},
	{"parameter added", "shop.go", "reason *string", "reason *string, agent string", 1, 1, "breaking: refund: `agent` is new and required"},
	{"parameter's type", "shop.go", "orderID int64", "orderID string", 1, 1, "breaking: refund: `order_id` was an integer, and is now a string"},
	{"integer narrowed", "shop.go", "orderID int32", "orderID int8", 1, 1, "breaking: pay: `order_id` now has maximum 127, not 2147483647"},
	{"integer to float", "shop.go", "orderID int32", "orderID float64", 1, 0, "compatible: pay: `order_id` was an integer, and is now a number"},
	{"optional field added", "shop.go", "type Query struct {", "type Query struct {\nUsed bool 'json:\"used,omitempty\"'", 1, 0, "compatible: search: `used` is new and optional"},
	{"json tag renamed", "shop.go", `json:"text"`, `json:"words"`, 1, 1, "breaking: search: `text` is gone"},
	{"omitempty dropped", "shop.go", "genre,omitempty", "genre", 1, 1, "breaking: search: `genre` is now required"},
	{"maximum lowered", "shop.go", "maximum=50", "maximum=20", 1, 1, "breaking: search: `limit` now has maximum 20, not 50"},
	{"maximum raised", "shop.go", "maximum=50", "maximum=99", 1, 0, "compatible: search: `limit` now has maximum 99, not 50"},
	{"pattern added", "shop.go", "minLength=2", "minLength=2,pattern=^a", 1, 1, "breaking: search: `text` now has pattern ^a"},
	{"default changed", "shop.go", "default=10", "default=20", 1, 1, "breaking: search: `limit` now defaults to 20, not 10"},
	{"constant added", "shop.go", "", "const Drama Genre = \"drama\"\n", 1, 0, "compatible: search: `genre` may now be \"drama\""},
	{"constant's value", "shop.go", `"crime"`, `"thriller"`, 1, 1, "breaking: search: `genre` can no longer be \"crime\""},
	{"dependency's type", "money/money.go", "int64", "uint64", 1, 1, "money/money.go:4:2: breaking: refund: `amount.cents` now has minimum 0"},
	{"variant added", "shop.go", "", "type Cheque struct{}\nfunc (Cheque) payment() {}\n", 1, 0, "compatible: pay: `with` may now be the variant `cheque`"},
	{"variant removed", "shop.go", "func (Cash) payment() {}", "", 1, 1, "breaking: pay: `with` can no longer be the variant `cash`"},
	{"variant's field", "shop.go", "Number string", "Number int", 1, 1, "breaking: pay: `with(card).number` was a string"},
	{"result's field added", "shop.go", "type Book struct {", "type Book struct {\nISBN string", 1, 0, "compatible: search: `[].ISBN` in the result is new"},
	{"result's field removed", "shop.go", `json:"pages"`, `json:"-"`, 1, 1, "breaking: search: `[].pages` in the result is gone"},
	{"result's field omitted", "shop.go", `json:"pages"`, `json:"pages,omitempty"`, 1, 1, "breaking: search: `[].pages` in the result may now be missing"},
	{"result's field nullable", "shop.go", "Pages int ", "Pages *int", 1, 1, "breaking: search: `[].pages` in the result may now be null"},
	{"tool removed", "shop.go", "func (s *Shop) Pay", "func (s *Shop) pay", 1, 1, "agentica.json: breaking: pay: the tool is gone"},
	{"tool renamed", "shop.go", "//agentica:readonly", "//agentica:readonly\n//agentica:tool find", 1, 1, "breaking: search: the tool is renamed to `find`"},
	{"read-only tool added", "shop.go", "", "//agentica:readonly\nfunc (s *Shop) Hours() {}\n", 1, 0, "compatible: hours: a new tool"},
	{"destructive tool added", "shop.go", "//agentica:ignore", "//agentica:destructive", 1, 0, "widening: wipe: a new destructive tool"},
	{"approval dropped", "shop.go", "//agentica:destructive\n", "", 1, 0, "widening: refund: calls no longer need approval"},
	{"approval added", "shop.go", "an order.\nfunc", "an order.\n//agentica:destructive\nfunc", 1, 1, "breaking: pay: calls now need approval"},
	{"read-only dropped", "shop.go", "//agentica:readonly\n", "", 1, 0, "widening: search: the tool was read-only"},
	{"host-only field shown", "shop.go", `json:"-" agentica:"host"`, `json:"for,omitempty"`, 1, 0, "widening: search: `for` was host-only, and is now visible to the model"},
	{"host-only field added", "shop.go", "type Query struct {", "type Query struct {\nTenant string 'agentica:\"host\"'", 1, 1, "must now supply the host-only value `tenant`"},
	{"override file added", "agentica.overrides.yaml", "", "version: 1\ntools: {pay: {hide: true}}\n", 1, 1, "breaking: pay: the tool is gone"},
	{"Go field renamed", "shop.go", "Text  string", "Words string", 1, 0, "stale: no tool changed for a model, but the code differs"},
	{"source does not compile", "shop.go", "Pages int ", "Pages chan int", 2, 2, "shop.go:49:2: "},

	{"code edited", "agentica_gen.go", "package shop", "package shop // mine", 1, 0, "agentica_gen.go:3: stale: no tool changed for a model, but the code differs: it was edited"},
	{"code missing", "agentica_gen.go", "*", "", 1, 0, "agentica_gen.go: missing: "},
	{"manifest edited", "agentica.json", `"version": 1`, `"version":  1`, 1, 0, "agentica.json:2: stale: the file differs"},
	{"manifest in conflict", "agentica.json", `  "tools"`, "<<<<<<< HEAD\n  \"tools\"", 1, 0, "agentica.json:4: stale: the file cannot be read"},
	{"manifest missing", "agentica.json", "*", "", 1, 0, "agentica.json: missing: "},
	{"directives removed", "shop.go", "*", "package shop\n", 1, 1, "agentica_gen.go: orphaned: "},

	{"summary", "pets.yaml", "Lists the pets.", "Lists all pets.", 1, 0, `wording: list_pets: the tool has a new description: "Lists all pets."`},
	{"parameter required in a document", "pets.yaml", "in: query", "in: query, required: true", 1, 1, "breaking: list_pets: `tag` is now required"},
	{"parameter's style", "pets.yaml", "in: query", "in: query, explode: false", 1, 1, "breaking: list_pets: `tag` is sent differently: explode was true"},
	{"path", "pets.yaml", "/pets:", "/animals:", 1, 1, "breaking: add_pet: the request is now POST /animals, not POST /pets"},
	{"server", "pets.yaml", "/v1", "/v2", 1, 1, `breaking: requests now go to "http://127.0.0.1/v2"`},
	{"security", "pets.yaml", "summary: Adds a pet.", "summary: Adds a pet.\n      security: []", 1, 0, "compatible: add_pet: requests now need no credentials"},
	{"credential's place", "pets.yaml", "X-Key", "X-Token", 1, 1, "breaking: the security scheme `key` changed"},
	{"body's media type", "pets.yaml", "true\n        content: {application/json", "true\n        content: {multipart/form-data", 1, 1, "breaking: add_pet: the body is sent differently"},
	{"shared component", "pets.yaml", "      required: [name]\n", "", 1, 1, "breaking: list_pets: `body[].name` in the result may now be missing"},
	{"operation added", "pets.yaml", "    post:", "    delete: {operationId: cull, responses: {}}\n    post:", 1, 0, "widening: cull: a new destructive tool"},
	{"document missing", "pets.yaml", "*", "", 2, 2, "pets.yaml"},
}

// A repository is the working directory: a module under git.
type repository struct {
	*scratch.Module
	t *testing.T
}

func newRepository(t *testing.T) repository {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	r := repository{scratch.New(t), t}
	t.Chdir(r.Dir)
	t.Setenv("GOWORK", "off")
	t.Setenv("GITHUB_WORKSPACE", "")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	r.git("init", "-q")
	return r
}

func (r repository) git(args ...string) {
	r.t.Helper()
	if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (r repository) commit() {
	r.git("add", "-A")
	r.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "test")
}

func (r repository) add(dir string, files map[string]string) {
	for name, text := range files {
		r.Write(dir+"/"+name, strings.NewReplacer("'", "`", "DIR", dir).Replace(text))
	}
	if files["pets.yaml"] != "" {
		expect(r.t, "openapi -o "+dir+" "+dir+"/pets.yaml", 0)
	}
}

func (r repository) apply(dir string, c sourceChange) {
	name, replacement := filepath.Join(dir, c.file), strings.ReplaceAll(c.new, "'", "`")
	text, _ := os.ReadFile(name)
	switch {
	case c.old == "*" && c.new == "":
		r.git("rm", "-qf", name)
	case c.old == "*":
		r.Write(name, replacement)
	case c.old == "":
		r.Write(name, string(text)+replacement)
	case !strings.Contains(string(text), c.old):
		r.t.Fatalf("%s: %s has no %q", c.name, name, c.old)
	default:
		r.Write(name, strings.ReplaceAll(string(text), c.old, replacement))
	}
}

// expect runs a command line, and returns its outputs after checking them.
func expect(t *testing.T, args string, status int, texts ...string) string {
	t.Helper()
	var out strings.Builder
	got := program().Run(t.Context(), cli.Stdio{Out: &out, Err: &out}, strings.Fields(args))
	if got != status {
		t.Errorf("%s exited with %d, want %d:\n%s", args, got, status, &out)
	}
	for _, text := range texts {
		if !strings.Contains(out.String(), text) {
			t.Errorf("%s does not print %q:\n%s", args, text, &out)
		}
	}
	return out.String()
}

func TestSourceChanges(t *testing.T) {
	r := newRepository(t)
	dir := func(i int) string { return fmt.Sprintf("p%d", i) }
	for i, c := range sourceChanges {
		if c.file == "pets.yaml" {
			r.add(dir(i), driftPets)
		} else {
			r.add(dir(i), driftShop)
		}
	}
	expect(t, "./...", 0)
	r.commit()
	var mendable []string
	for i, c := range sourceChanges {
		if r.apply(dir(i), c); c.check != 2 {
			mendable = append(mendable, "./"+dir(i))
		}
	}
	r.git("add", "-A")
	// One run of diff serves all, since each costs a run of the go command.
	var diff struct{ Findings []struct{ File, Kind string } }
	if err := json.Unmarshal([]byte(expect(t, "diff --base HEAD --format json "+strings.Join(mendable, " "), 1)), &diff); err != nil {
		t.Fatal(err)
	}
	broken := map[string]bool{}
	for _, f := range diff.Findings {
		folder, _, _ := strings.Cut(f.File, "/")
		broken[folder] = broken[folder] || f.Kind == "breaking"
	}
	for i, c := range sourceChanges {
		t.Run(c.name, func(t *testing.T) {
			out := expect(t, "check ./"+dir(i), c.check, c.message)
			if c.check == 0 && out != "" || c.check == 1 && !strings.HasSuffix(out, "\n\trun: go tool agentica-gen ./"+dir(i)+"\n") {
				t.Errorf("check printed:\n%s", out)
			}
			if c.diff == 2 {
				expect(t, "diff --base HEAD ./"+dir(i), 2, c.message)
			} else if broken[dir(i)] != (c.diff == 1) {
				t.Errorf("diff finds a breaking change: %v", broken[dir(i)])
			}
		})
	}
	r.git("diff", "--exit-code") // neither command wrote anything
	expect(t, strings.Join(mendable, " "), 0)
	expect(t, "check "+strings.Join(mendable, " "), 0)
}

func TestNewObjectMethodWidens(t *testing.T) {
	r := newRepository(t)
	r.Write("till/till.go", `package till

// A Cart holds books.
//
//agentica:object
type Cart struct{ n int }

// Count counts them.
//
//agentica:readonly
func (c *Cart) Count() int { return c.n }

// Open returns a cart.
//
//agentica:tool
func Open() *Cart { return &Cart{} }
`)
	expect(t, "./...", 0)
	r.commit()
	expect(t, "diff --base HEAD --fail-on wording ./...", 0)
	r.apply("till", sourceChange{file: "till.go", new: "\n//agentica:readonly\nfunc (c *Cart) Owner() string { return \"\" }\n"})
	expect(t, "check ./...", 1, "till.go:19:16: widening: Cart.owner: a new object member")
	expect(t, "diff --base HEAD --fail-on widening ./...", 1, "widening: Cart.owner: ")
}

func TestFoldersWithoutGoFiles(t *testing.T) {
	r := newRepository(t)
	r.add("shop", driftShop)
	r.add("pets", driftPets)
	expect(t, "./...", 0)
	manifest, _ := os.ReadFile("shop/agentica.json")
	r.Write("baseline/agentica.json", string(manifest))
	r.commit()
	expect(t, "check ./...", 0)
	expect(t, "diff --base HEAD --fail-on wording ./...", 0)

	r.git("rm", "-q", "pets/agentica_gen.go", "shop/shop.go", "shop/agentica_gen.go")
	expect(t, "check ./...", 1, "pets/agentica_gen.go: missing", "shop/agentica.json: orphaned")
	expect(t, "diff --base HEAD ./...", 1, "breaking: refund: the tool is gone")
	expect(t, "./pets", 0)
	expect(t, "./...", 0)
	r.git("add", "-A")
	r.git("diff", "--exit-code", "HEAD", "pets", "baseline", "shop/agentica.json")
}

func TestDiffAgainstRevision(t *testing.T) {
	r := newRepository(t)
	r.add("shop", driftShop)
	r.commit()
	expect(t, "diff --base HEAD ./...", 2, "generated files must be committed")
	expect(t, "./...", 0)
	r.commit()
	expect(t, "diff --base nowhere ./...", 2, `git knows no commit "nowhere"`)
	expect(t, "diff --base= ./...", 2, "git knows no commit")
	expect(t, "diff --base HEAD example.com/scratch/...", 2, "write it like ./...")

	r.add("api/pets", driftPets)
	expect(t, "diff --base HEAD ./...", 0, "compatible: list_pets: a new tool", "widening: add_pet: ")
	expect(t, "diff --base HEAD --fail-on widening ./...", 1)
	r.commit()

	r.git("rm", "-rq", "shop")
	r.apply("api/pets", sourceChange{file: "pets.yaml", new: "        age: {type: integer}\n"})
	expect(t, "diff --base HEAD ./...", 1, "shop/agentica.json: breaking: search: the tool is gone")
	t.Chdir("api")
	for _, args := range []string{"--base HEAD ./...", "--base HEAD pets/pets.yaml", "pets ./pets", "pets/agentica.json pets/pets.yaml"} {
		expect(t, "diff "+args, 1, "add_pet: `body.age` is new and optional, but its object is open")
		expect(t, "diff --listed-keys "+args, 0, "compatible: add_pet: `body.age` is new and optional\n")
	}
}

func TestLint(t *testing.T) {
	r := newRepository(t)
	r.add("shop", driftShop)
	r.add("pets", driftPets)
	expect(t, "lint ./...", 0, "~tokens", " refund\n", " add_pet\n")

	r.apply("shop", sourceChange{file: "shop.go", new: "func (s *Shop) Login(\npassword string,\n) {}\n"})
	r.apply("pets", sourceChange{file: "pets.yaml", new: "        api_key: {type: string}\n"})
	expect(t, "lint ./...", 1, "shop/shop.go:66:16: description: login: ", "shop/shop.go:67:1: secret: login: `password`", "secret: add_pet: `body.api_key`")
	expect(t, "lint --format github shop", 1, "::warning file=shop/shop.go,line=67,col=1,title=secret::login: ")
	expect(t, "lint --fail-on error ./...", 0)
	expect(t, "lint --disable secret,description ./...", 0)
	expect(t, "lint --disable secrets ./...", 2, `"secrets" is none of`)

	r.apply("shop", sourceChange{file: "shop.go", old: "password string,", new: "password string, //agentica:nolint secret it is a door code"})
	r.apply("shop", sourceChange{file: "shop.go", old: "func (s *Shop) Login", new: "//agentica:nolint description\nfunc (s *Shop) Login"})
	r.Write("pets/agentica.overrides.yaml", "version: 1\ntypes: {Pet: {properties: {api_key: {nolint: [secret]}}}}\n")
	expect(t, "lint ./...", 0)
	expect(t, "lint pets/pets.yaml", 1)
	expect(t, "lint --override pets/agentica.overrides.yaml pets/pets.yaml", 0)

	r.Write("tools.json", "\ufeff[\r\n{\"name\":\"a\",\"description\":\"Adds.\",\"inputSchema\":{}},\r\n{\"name\":\"b.c\",\"description\":\"Counts.\",\"inputSchema\":{}}]")
	expect(t, "lint tools.json", 0)
	expect(t, "lint --target openai tools.json", 1, "tools.json:3: provider: b.c: openai would refuse the name")
}

func TestDocumentedWorkflowIsOurs(t *testing.T) {
	page, pageErr := os.ReadFile("../../docs/ci.md")
	workflow, err := os.ReadFile("../../.github/workflows/tools.yml")
	if err != nil || pageErr != nil || !strings.Contains(string(page), string(workflow)) {
		t.Error("docs/ci.md does not show .github/workflows/tools.yml", pageErr, err)
	}
}
