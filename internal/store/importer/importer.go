// Package importer copies what ElizaOS 1.7.2 keeps in Postgres into an installation.
package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Config says what to import.
type Config struct {
	URL string
	// Salt is the SECRET_SALT that ElizaOS ran with, if any.
	Salt string
	// EmbeddingModel made the vectors. ElizaOS does not record that.
	EmbeddingModel string
}

// Report is what became of one agent.
type Report struct {
	Name string
	// Present says that the installation had the agent already, and so nothing was copied.
	Present                           bool
	Secrets, Rooms, Memories, Vectors int
	// EmbeddingModel is what the vectors are filed under. If it is empty they were left out.
	EmbeddingModel string
}

// source is ElizaOS's database, as it was when the import began.
type source struct {
	Config
	conn *pgx.Conn
}

// Import changes nothing in ElizaOS's database. One that was cut off can be repeated.
func Import(ctx context.Context, config Config, into *fleet.Fleet, report func(Report)) error {
	s, err := connect(ctx, config)
	if err != nil {
		return err
	}
	defer s.conn.Close(ctx)
	// All are read first, so that a wrong salt stops the import before it has written anything.
	agents, err := s.agents(ctx)
	if err != nil {
		return err
	}
	for _, a := range agents {
		r := Report{Name: a.Name, Secrets: len(a.Secrets)}
		adopted, err := into.Adopt(ctx, a.Character, a.enabled, func(data elizago.Store, encrypt func(string) string) error {
			return copier{s, a.Character, data, encrypt, &r}.copyAll(ctx)
		})
		if err != nil {
			return fmt.Errorf("agent %s: %w", a.Name, err)
		}
		r.Present = !adopted
		report(r)
	}
	return s.copyChannels(ctx, into.Installation().Channels())
}

func connect(ctx context.Context, config Config) (source, error) {
	address, err := pgx.ParseConfig(config.URL)
	if err != nil { // Its text may quote the password.
		return source{}, errors.New("that is not a connection string; write it as postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	conn, err := pgx.ConnectConfig(ctx, address)
	if err != nil {
		return source{}, err
	}
	// With row security off, a role that may see only some rows is refused.
	_, err = conn.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL TimeZone = 'UTC'; SET LOCAL row_security = off`)
	if err == nil {
		_, err = conn.Exec(ctx, `SELECT entity_id, message_server_id FROM memories, rooms LIMIT 0`)
		if err != nil {
			err = fmt.Errorf("database %q does not have the tables of ElizaOS 1.7.2; start that version on it once: %w", address.Database, err)
		}
	}
	if err != nil {
		return source{}, errors.Join(err, conn.Close(ctx))
	}
	return source{config, conn}, nil
}

// each decodes the rows of a query whose columns are named as the JSON fields of T.
func each[T any](ctx context.Context, s source, visit func(T) error, query string, args ...any) error {
	var doc []byte
	rows, _ := s.conn.Query(ctx, `SELECT row_to_json(record)::text FROM (`+query+`) record`, args...)
	_, err := pgx.ForEachRow(rows, []any{&doc}, func() error {
		var record T
		if err := jsonx.Unmarshal(doc, &record); err != nil {
			return fmt.Errorf("the row %.60s… has a form that is not known; mend or delete it: %w", doc, err)
		}
		return visit(record)
	})
	return err
}

// object selects a JSON column that ElizaOS may have encoded twice.
func object(column string) string {
	return fmt.Sprintf(`CASE jsonb_typeof(%[1]s) WHEN 'string' THEN (%[1]s #>> '{}')::jsonb ELSE %[1]s END`, column)
}

type agent struct {
	elizago.Character
	enabled bool
}

// processSettings are those that ElizaOS copies from its environment into every agent, although they are the server's.
var processSettings = []string{
	"POSTGRES_URL", "PGLITE_DATA_DIR", "SECRET_SALT", "ELIZA_SERVER_AUTH_TOKEN", "SERVER_PORT", "SERVER_HOST", "NODE_ENV", "LOG_LEVEL", "PATH", "HOME",
}

func (s source) agents(ctx context.Context) (agents []agent, err error) {
	type row struct {
		Character json.RawMessage `json:"character"`
		Secrets   map[string]any  `json:"secrets"`
		Enabled   bool            `json:"enabled"`
	}
	err = each(ctx, s, func(r row) error {
		c, _, err := character.Parse(r.Character)
		if err != nil {
			return fmt.Errorf("the agent %.60s…: %w", r.Character, err)
		}
		c.Secrets = map[string]string{}
		for name, value := range r.Secrets {
			if value == nil || slices.Contains(processSettings, name) {
				continue
			}
			c.Secrets[name], err = s.decrypt(fmt.Sprint(value))
			if err != nil {
				return fmt.Errorf("secret %s of agent %s: %w", name, c.Name, err)
			}
		}
		agents = append(agents, agent{c, r.Enabled})
		return nil
	}, `SELECT enabled, settings -> 'secrets' AS secrets, json_strip_nulls(json_build_object(
		'id', id, 'name', name, 'username', username, 'system', system, 'bio', bio, 'messageExamples', message_examples, 'postExamples', post_examples,
		'topics', topics, 'adjectives', adjectives, 'knowledge', knowledge, 'plugins', plugins, 'style', style, 'settings', settings - 'secrets'
	)) AS character FROM agents ORDER BY created_at`)
	return agents, err
}
