package coordinator

import (
	"context"
	"slices"

	"github.com/tenondb/tenon/internal/format"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sql/parse"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Output takes what statements produce. Its methods are never called concurrently, and an error ends the statement.
type Output interface {
	// Columns starts the result of a statement that returns rows.
	Columns(fields []types.Field) error
	// Rows borrows a batch of flat columns until it returns.
	Rows(b *vector.Batch) error
	Notice(notice *sqlerr.Error)
	// Done ends a statement that succeeded, with PostgreSQL's command tag.
	Done(tag string) error
}

// Session is one user's settings, temporary tables and attached files. It runs one statement at a time.
type Session struct {
	engine      *Engine
	settings    settings
	temporary   schema
	attachments []bind.Attachment
}

// NewSession returns a session with the default settings.
func (e *Engine) NewSession() *Session {
	return &Session{engine: e, settings: defaultSettings, temporary: schema(e.lastSchema.Add(1))}
}

// Close drops the session's temporary tables and views.
func (s *Session) Close() { s.engine.catalog.dropSchema(s.temporary) }

// AttachFile lets queries name a file, or a glob, as a table. Each statement reads it afresh.
func (s *Session) AttachFile(name, path string) error {
	if slices.ContainsFunc(s.attachments, func(a bind.Attachment) bool { return a.Name == name }) {
		return errTableExists(name)
	}
	s.attachments = append(s.attachments, bind.Attachment{Name: name, Path: path, Format: format.FormatOf(path)})
	return nil
}

// Run runs a script's statements in turn, until one fails. Any error is a *sqlerr.Error with its position in script.
func (s *Session) Run(ctx context.Context, script string, out Output) error {
	if err := s.run(ctx, script, out); err != nil {
		return sqlerr.From(err)
	}
	return nil
}

func (s *Session) run(ctx context.Context, script string, out Output) (err error) {
	defer sqlerr.Recover(&err)
	statements, err := parse.Script(script)
	if err != nil {
		return err
	}
	for _, parsed := range statements {
		for _, warning := range parsed.Warnings {
			out.Notice(warning)
		}
		if err := s.runStatement(ctx, parsed, out); err != nil {
			return err
		}
	}
	return nil
}

// runStatement starts a statement again each time that a file turns out to need a wider type than was guessed.
func (s *Session) runStatement(ctx context.Context, parsed parse.Statement, out Output) error {
	var files format.Resolver
	defer func() { _ = files.Close() }() // it holds only copies of what was read
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		attempt := s.newStatement(&files, out)
		err := attempt.run(ctx, parsed)
		if err == nil || attempt.answered || !files.Learn(err) {
			return err
		}
	}
}

// qualify returns where a name is, or would be created.
func (s *Session) qualify(name string, temporary bool) qualifiedName {
	if temporary {
		return qualifiedName{s.temporary, name}
	}
	return qualifiedName{public, name}
}

// searchPath returns what a name as written can mean, in order.
func (s *Session) searchPath(name bind.TableName) []qualifiedName {
	if name.Schema == bind.AnySchema {
		return []qualifiedName{s.qualify(name.Name, true), s.qualify(name.Name, false)}
	}
	return []qualifiedName{s.qualify(name.Name, name.Schema == bind.Temporary)}
}
