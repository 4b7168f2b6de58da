package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/character"
)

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
