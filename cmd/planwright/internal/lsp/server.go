package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/planwright/planwright/cmd/planwright/internal/batch"
	"github.com/planwright/planwright/dsl"
)

// ErrNoShutdown says that the client left without asking the server to shut down.
var ErrNoShutdown = errors.New("the client left without a shutdown request")

type server struct {
	protocol.UnimplementedServer
	client    protocol.Client
	documents map[uri.URI]*document
	options   Options
	projects  map[string]*project
	shutDown  bool
	exited    chan error
}

// Serve talks to one client until it exits. Faults that no reply can carry go to log.
func Serve(ctx context.Context, in io.Reader, out, log io.Writer, options Options) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(duplex{in, out}), jsonrpc2.WithCodec(codec{}))
	s := &server{client: protocol.ClientDispatcher(conn), documents: map[uri.URI]*document{}, exited: make(chan error, 1)}
	s.options, s.projects = options, map[string]*project{}
	handle := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		if s.shutDown && request.IsCall() {
			return nil, jsonrpc2.ErrInvalidRequest
		}
		err = batch.Guard(func() (err error) {
			result, err = handle(ctx, request)
			return err
		})
		if err != nil && !request.IsCall() { // it would end the connection
			if !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
				fmt.Fprintf(log, "%s: %v\n", request.Method(), err)
			}
			return nil, nil
		}
		return result, err
	})
	select {
	case err := <-s.exited:
		return err
	case <-conn.Done():
		return errors.Join(conn.Err(), s.farewell())
	case <-ctx.Done():
		return ctx.Err()
	}
}

type duplex struct {
	io.Reader
	io.Writer
}

func (duplex) Close() error { return nil }

// codec knows the protocol's union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "planwright"},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{".", "$"}},
			HoverProvider:              yes,
			DefinitionProvider:         yes,
			RenameProvider:             yes,
			DocumentFormattingProvider: yes,
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	select {
	case s.exited <- s.farewell():
	default:
	}
	return nil
}

func (s *server) farewell() error {
	if s.shutDown {
		return nil
	}
	return ErrNoShutdown
}

func (s *server) DidOpen(ctx context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	return s.update(ctx, item.URI, item.Version, item.Text)
}

func (s *server) DidChange(ctx context.Context, params *protocol.DidChangeTextDocumentParams) error {
	d, err := s.document(params.TextDocument.URI)
	if err != nil {
		return err
	}
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d = &document{text: change.Text}
		case *protocol.TextDocumentContentChangePartial:
			d = &document{text: d.text[:d.offset(change.Range.Start)] + change.Text + d.text[d.offset(change.Range.End):]}
		}
	}
	return s.update(ctx, params.TextDocument.URI, params.TextDocument.Version, d.text)
}

func (s *server) update(ctx context.Context, at uri.URI, version int32, text string) error {
	path := at.String()
	if at.IsFile() {
		path = at.FsPath()
	}
	d := newDocument(path, text)
	d.uri, d.version, s.documents[at] = at, version, d
	return s.publish(ctx, d)
}

// DidSave checks every open file again, since any may depend on the saved one.
func (s *server) DidSave(ctx context.Context, _ *protocol.DidSaveTextDocumentParams) (err error) {
	clear(s.projects)
	for _, at := range slices.Sorted(maps.Keys(s.documents)) {
		err = errors.Join(err, s.publish(ctx, s.documents[at]))
	}
	return err
}

func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	delete(s.documents, params.TextDocument.URI)
	return s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: params.TextDocument.URI, Diagnostics: []protocol.Diagnostic{}})
}

func (s *server) publish(ctx context.Context, d *document) error {
	return s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{
		URI: d.uri, Version: protocol.NewOptional(d.version), Diagnostics: s.diagnostics(ctx, d),
	})
}

func (s *server) document(at uri.URI) (*document, error) {
	if d := s.documents[at]; d != nil {
		return d, nil
	}
	return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s is not open", at)
}

// Formatting leaves a file that does not parse as it is: its diagnostics say why.
func (s *server) Formatting(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d, err := s.document(params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	edits, source := []protocol.TextEdit{}, d.source()
	if text, err := dsl.Format(source); err == nil && text != source.Text && !d.isSQL() {
		edits = append(edits, protocol.TextEdit{Range: d.span(len(d.text)-len(source.Text), len(d.text)), NewText: text})
	}
	return edits, nil
}
