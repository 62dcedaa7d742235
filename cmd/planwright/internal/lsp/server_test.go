package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/cockroachdb/datadriven"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// editor is a client of the protocol, connected to a server.
type editor struct {
	protocol.UnimplementedClient
	server    protocol.Server
	conn      jsonrpc2.Conn
	published chan *protocol.PublishDiagnosticsParams
	ended     chan error
	folder    string
	versions  map[uri.URI]int32
}

func (e *editor) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	e.published <- params
	return nil
}

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func connect(t *testing.T) *editor {
	e := &editor{
		published: make(chan *protocol.PublishDiagnosticsParams, 10), ended: make(chan error, 1),
		folder: t.TempDir(), versions: map[uri.URI]int32{},
	}
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	ours, theirs := net.Pipe()
	t.Cleanup(func() { _ = ours.Close() })
	go func() { e.ended <- Serve(t.Context(), theirs, theirs, io.Discard, Options{}) }()
	_, e.conn, e.server = protocol.NewClient(t.Context(), e, jsonrpc2.NewHeaderStream(ours))
	if result := must(e.server.Initialize(t.Context(), &protocol.InitializeParams{})); result.Capabilities.HoverProvider != protocol.Boolean(true) {
		t.Fatalf("capabilities: %+v", result.Capabilities)
	}
	succeed(e.server.Initialized(t.Context(), &protocol.InitializedParams{}))
	return e
}

// edit opens or changes a file, and gives its diagnostics.
func (e *editor) edit(ctx context.Context, file uri.URI, text string) []protocol.Diagnostic {
	if e.versions[file]++; e.versions[file] == 1 {
		succeed(e.server.DidOpen(ctx, &protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: file, Version: 1, Text: text}}))
	} else {
		params := &protocol.DidChangeTextDocumentParams{
			ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
		}
		params.TextDocument.URI, params.TextDocument.Version = file, e.versions[file]
		succeed(e.server.DidChange(ctx, params))
	}
	return (<-e.published).Diagnostics
}

// covered gives the text of a range within one line, as an editor counts.
func covered(text string, r protocol.Range) string {
	line := utf16.Encode([]rune(strings.Split(text, "\n")[r.Start.Line]))
	return string(utf16.Decode(line[r.Start.Character:r.End.Character]))
}

// Each command but `save` puts its input into the editor, as the file that it names. ‸ marks the cursor.
func TestSessions(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		e := connect(t)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			return strings.ReplaceAll(e.do(t, d), e.folder+string(filepath.Separator), "")
		})
	})
}

func (e *editor) do(t *testing.T, d *datadriven.TestData) string {
	ctx, path := t.Context(), filepath.Join(e.folder, d.CmdArgs[0].Key)
	if d.Cmd == "save" {
		succeed(os.WriteFile(path, []byte(d.Input), 0o600))
		if d.HasArg("closing") { // the editor would otherwise be sent the diagnostics of each open file
			for file := range e.versions {
				succeed(e.server.DidClose(ctx, &protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: file}}))
				<-e.published
			}
			clear(e.versions)
			succeed(e.server.DidSave(ctx, &protocol.DidSaveTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(path)}}))
		}
		return ""
	}
	if d.HasArg("windows") {
		d.Input = "\ufeff" + strings.ReplaceAll(d.Input, "\n", "\r\n")
	}
	before, after, _ := strings.Cut(d.Input, "‸")
	text, lines := before+after, strings.Split(before, "\n")
	at := protocol.TextDocumentPositionParams{
		TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(path)},
		Position:     protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))},
	}
	diagnostics := e.edit(ctx, at.TextDocument.URI, text)
	var out strings.Builder
	switch d.Cmd {
	case "diagnose":
		for _, found := range diagnostics {
			severity := map[protocol.DiagnosticSeverity]string{protocol.DiagnosticSeverityError: "error", protocol.DiagnosticSeverityWarning: "warning"}
			fmt.Fprintf(&out, "line %d, %s at «%s»: %s\n", found.Range.Start.Line+1, severity[found.Severity], covered(text, found.Range), found.Message)
		}
	case "hover":
		if hover := must(e.server.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: at})); hover != nil && hover.Range != nil {
			fmt.Fprintf(&out, "«%s»\n%s", covered(text, *hover.Range), strings.ReplaceAll(hover.Contents.(*protocol.MarkupContent).Value, "\n\n", "\n"))
		}
	case "complete":
		var asked []string
		d.ScanArgs(t, "among", &asked)
		for _, item := range must(e.server.Completion(ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})).(protocol.CompletionItemSlice) {
			if slices.Contains(asked, item.Label) {
				fmt.Fprintf(&out, "«%s» %s\n", covered(text, item.TextEdit.(*protocol.TextEdit).Range), item.Label)
			}
		}
	case "define":
		found, _ := must(e.server.Definition(ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at})).(protocol.LocationSlice)
		for _, place := range found {
			target := text
			if place.URI != at.TextDocument.URI {
				target = string(must(os.ReadFile(place.URI.FsPath())))
				if len(e.edit(ctx, place.URI, target)) > 0 {
					t.Errorf("%s has findings once it is opened", place.URI)
				}
			} else {
				fmt.Fprintf(&out, "line %d of ", place.Range.Start.Line+1)
			}
			fmt.Fprintf(&out, "%s «%s»\n", filepath.Base(place.URI.FsPath()), covered(target, place.Range))
		}
	case "rename":
		params := &protocol.RenameParams{TextDocumentPositionParams: at}
		d.ScanArgs(t, "to", &params.NewName)
		changed, err := e.server.Rename(ctx, params)
		if err != nil {
			return err.Error()
		}
		edited := &document{text: text}
		for _, edit := range slices.Backward(changed.Changes[at.TextDocument.URI]) {
			edited = &document{text: edited.text[:edited.offset(edit.Range.Start)] + edit.NewText + edited.text[edited.offset(edit.Range.End):]}
		}
		return edited.text
	case "format":
		for _, edit := range must(e.server.Formatting(ctx, &protocol.DocumentFormattingParams{TextDocument: at.TextDocument})) {
			fmt.Fprintf(&out, "%v\n%s", edit.Range, edit.NewText)
		}
	}
	return out.String()
}

// Nothing fails at any stage of typing a file.
func TestTyping(t *testing.T) {
	e, ctx := connect(t), t.Context()
	for name, text := range map[string]string{
		"a.rules": "use \"b\"\nfn é(a) = a\nrule a in b {\n j: x[p](r...) if #.a => `\n}",
		"b.rules": "lint a {\n `$é = 'a' AND $` => \"$é $\" at é\n}\npolicy p { `TABLE t`",
		"a.sql":   "SELECT 'é' FROM t;",
		"a.cost":  "model m extends m {\n let a = 1\n cost ship { a = b. }",
	} {
		at := protocol.TextDocumentPositionParams{TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.folder, name))}}
		for end := range text {
			e.edit(ctx, at.TextDocument.URI, text[:end])
			at.Position = protocol.Position{Line: uint32(strings.Count(text[:end], "\n")), Character: 1000}
			_, hover := e.server.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: at})
			_, completion := e.server.Completion(ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
			if err := errors.Join(hover, completion); err != nil {
				t.Fatalf("after %q: %v", text[:end], err)
			}
		}
	}
}

func TestLifecycle(t *testing.T) {
	e, ctx := connect(t), t.Context()
	succeed(e.conn.Notify(ctx, "$/unheardOf", map[string]int{}))
	succeed(e.conn.Notify(ctx, protocol.MethodTextDocumentDidOpen, []int{1}))
	if _, err := e.server.Hover(ctx, &protocol.HoverParams{}); err == nil {
		t.Error("a file that is not open has a hover")
	}
	file := protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.folder, "a.rules"))}
	e.edit(ctx, file.URI, `use "b.rules"`)
	succeed(os.WriteFile(filepath.Join(e.folder, "b.rules"), nil, 0o600))
	succeed(e.server.DidSave(ctx, &protocol.DidSaveTextDocumentParams{TextDocument: file}))
	if left := (<-e.published).Diagnostics; len(left) > 0 {
		t.Errorf("saving did not check again: %v", left)
	}
	succeed(e.server.Shutdown(ctx))
	succeed(e.server.Exit(ctx))
	if err := <-e.ended; err != nil {
		t.Error(err)
	}

	e = connect(t)
	succeed(e.server.Exit(ctx))
	if err := <-e.ended; !errors.Is(err, ErrNoShutdown) {
		t.Errorf("exit without shutdown: %v", err)
	}
}
