//go:build js && wasm

// Wasm is the optimizer as the playground's worker runs it. It defines planwright(project, reply), which takes a
// project as JSON and calls reply with the answer as JSON.
package main

import (
	"context"
	"encoding/json"
	"runtime/debug"
	"syscall/js"

	"github.com/planwright/planwright/cmd/planwright/internal/playground/engine"
	"github.com/planwright/planwright/cmd/planwright/internal/playground/project"
)

// garbageAllowance is as in the command: little is live, and a search makes garbage fast.
const garbageAllowance = 400

func main() {
	debug.SetGCPercent(garbageAllowance)
	var session engine.Session
	js.Global().Set("planwright", js.FuncOf(func(_ js.Value, args []js.Value) any {
		// Reading a file waits for JavaScript, which a callback must not do.
		go func() { args[1].Invoke(answer(&session, args[0].String())) }()
		return nil
	}))
	select {}
}

func answer(session *engine.Session, request string) string {
	var p project.Project
	var a engine.Answer
	if err := json.Unmarshal([]byte(request), &p); err != nil {
		a.Mistakes = []engine.Mistake{{Message: "the project cannot be read: " + err.Error()}}
	} else {
		a = session.Answer(context.Background(), p)
	}
	text, _ := json.Marshal(a) // strings, integers and booleans always encode
	return string(text)
}
