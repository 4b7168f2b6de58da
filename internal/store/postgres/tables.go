package postgres

import (
	"cmp"
	"strings"

	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/vector"
)

// table says how rows move between this database and a SQLite file.
type table struct {
	name string
	// columns are those that both have, and order gives rows without a seq their places.
	columns, order string
	// only limits what is read from the file.
	only string
	// convert changes a row of the file into the arguments of insert, and revert a row of ours into the file's.
	convert func(row []any) []any
	revert  func(row []any)
	// insert and read are for a table whose columns differ here.
	insert, read string
}

// tables has parents before their children.
var tables = []table{
	{name: "agents", columns: "seq, id, character, notes, created_at, updated_at"},
	{name: "entities", columns: "agent, id, doc"},
	{name: "identities", columns: "id, person_id, user_id, former_of, links"},
	{name: "components", columns: "agent, id, entity_id, created_at, doc", order: "seq"},
	{name: "relationships", columns: "agent, source_id, target_id, doc"},
	{name: "worlds", columns: "agent, id, doc", order: "seq"},
	{name: "rooms", columns: "agent, id, world_id, doc", order: "seq"},
	{name: "participants", columns: "agent, room_id, entity_id, doc", order: "seq"},
	{
		name: "memories", columns: "text, seq, agent, id, tbl, entity_id, room_id, world_id, created_at, content, metadata",
		convert: firstToBytes, revert: firstToText,
	},
	{name: "embedding_models", columns: "agent, model, width"},
	{name: "vector_sets", columns: "id, agent, tbl, model, width", only: "model IS NOT NULL"}, // A cursor finds its place again.
	{
		name: "vectors", columns: "codes, set_id, memory", only: "set_id IN (SELECT id FROM vector_sets WHERE model IS NOT NULL)",
		insert: `INSERT INTO vectors (direction, set_id, memory) VALUES ($1, $2, $3)`, read: `SELECT direction, set_id, memory FROM vectors`,
		convert: func(row []any) []any {
			codes, _ := row[0].([]byte)
			row[0] = vector.Decode(codes).Values()
			return row
		},
		revert: func(row []any) {
			if elements, ok := row[0].([]any); ok {
				direction := make([]float32, len(elements))
				for i, element := range elements {
					direction[i], _ = element.(float32)
				}
				row[0] = vector.Quantize(direction).Encode()
			}
		},
	},
	{
		name: "tasks", columns: "name, agent, id, room_id, entity_id, doc", order: "seq",
		convert: firstToValidText,
	},
	{name: "cache", columns: "key, agent, doc", convert: firstToBytes, revert: firstToText},
	{
		name:    "runs",
		columns: "error, seq, agent, id, room_id, entity_id, accepted_at, status, ended_at, input_tokens, cached_tokens, output_tokens, request, progress",
		convert: firstToValidText,
	},
	{
		name: "traces", columns: "run, final, doc", only: "run IN (SELECT seq FROM runs)",
		insert: `INSERT INTO traces VALUES ($1, $2::bigint <> 0, $3)`,
	},
	{name: "approvals", columns: "seq, agent, id, room_id, message_id, status, doc, held"},
	{name: "sessions", columns: "id, agent_id, user_id, expires_at, doc", order: "seq"},
	{name: "tokens", columns: "id, agent_id, entity_id, expires_at, doc"},
	{name: "revocations", columns: "subject, revoked_at"},
	{name: "message_servers", columns: "id, created_at, doc"},
	{name: "channels", columns: "id, server_id, created_at, doc"},
	{
		name: "channel_messages", columns: "text, id, channel_id, author_id, created_at, content, metadata", order: "seq",
		convert: firstToBytes, revert: firstToText,
	},
	{name: "usage", columns: sqlstore.UsageColumns},
	{name: "channel_changes", columns: "agent_id, id, doc"},
}

func firstToBytes(row []any) []any {
	row[0] = []byte(row[0].(string))
	return row
}

func firstToValidText(row []any) []any {
	row[0] = asText(row[0].(string))
	return row
}

func firstToText(row []any) { row[0] = string(row[0].([]byte)) }

// plainInsert has placeholders that both databases read.
func (t table) plainInsert() string {
	var arguments sqlstore.Filter
	var placeholders []string
	for range strings.SplitSeq(t.columns, ",") {
		placeholders = append(placeholders, arguments.Bind(nil))
	}
	return `INSERT INTO ` + t.name + ` (` + t.columns + `) VALUES (` + strings.Join(placeholders, ", ") + `)`
}

func (t table) selectFromFile() string {
	return `SELECT ` + t.columns + ` FROM ` + t.name + ` WHERE ` + cmp.Or(t.only, "true") + ` ORDER BY rowid`
}

func (t table) selectFromHere() string {
	if t.order != "" {
		return `SELECT ` + t.columns + ` FROM ` + t.name + ` ORDER BY ` + t.order
	}
	return cmp.Or(t.read, `SELECT `+t.columns+` FROM `+t.name)
}
