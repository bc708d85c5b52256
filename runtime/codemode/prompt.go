package codemode

import (
	"strings"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode/internal/stub"
	"github.com/agentica-go/agentica/runtime/tool"
)

const (
	codeDescription    = "Runs Python, and returns what it printed and its last expression."
	computeDescription = "Runs Python 3.14 with its standard library and no network, and returns what it printed and its last expression. " +
		"Use it for any calculation. Variables and files last from call to call. Files that it writes go to the application."

	rules = `- It is Python 3.14 with its standard library, and no network or packages.
- The functions and objects that you are shown are already defined. Call them with positional or keyword arguments, without await. Read a result as r.name or r["name"], and a key that may be absent as r.get("name").
- To make independent calls at the same time: await asyncio.gather(f.aio(1), x.method.aio(2)).
- Loop, filter and add up in the script, and print only what you need to see.
- A failed call raises ToolError. A script that fails keeps the effects of its earlier calls, so do not repeat those.
- help(f) prints more about a function, object or class, and help(f, whole=True) every type that it uses.`

	searchRule = `- There are too many functions to list. search_tools("the action and its object") prints those that match. Search before you say that something cannot be done.`
	answerRule = "Hand back the answer from a script with final_answer(value), or call give_up(reason) if the task cannot be done."
)

// The bytes of stubs that a model is shown, beyond which types are only named.
const (
	promptBytes = 16 << 10
	helpBytes   = 8 << 10
	searchBytes = 3 << 10
	wholeBytes  = 256 << 10
)

// Prompt implements [agent.CodeRunner].
func (m *Mode) Prompt(v agent.View, search bool) string {
	text := "You act by writing scripts for " + m.config.Name + ". Variables last from script to script.\n" + rules
	if search {
		return text + "\n" + searchRule
	}
	return strings.TrimSpace(text + "\n\n" + m.Describe(v))
}

// Describe implements [agent.CodeRunner].
func (m *Mode) Describe(v agent.View) string {
	w := declare(v)
	text := w.Text(promptBytes)
	if text != "" {
		text = "```python\n" + text + "```"
	}
	if v.Answer != nil {
		text += "\n" + answerRule
	}
	return text
}

func declare(v agent.View) *stub.Writer {
	w := stub.New(v.Classes, v.Visible)
	for _, value := range v.Values {
		w.Variable(stub.Global(value.Name), value.Description, value.JSON, value.Schema)
	}
	for _, class := range v.Classes {
		w.Class(class.Name)
	}
	w.Functions(stub.Functions(v.Tools), v.Tools)
	if v.Answer != nil {
		w.Answer(v.Answer)
	}
	return w
}

// Stubs returns the tools and classes as a .pyi file, with every type that they use.
func Stubs(tools tool.Set, classes ...tool.Class) string {
	return stub.Imports + declare(agent.View{Tools: tools, Classes: classes}).Text(1<<31-1)
}
