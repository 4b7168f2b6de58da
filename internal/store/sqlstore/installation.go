package sqlstore

import (
	"context"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// Installation is what belongs to no one agent: the agents' records, the channels and the sessions.
// Both databases embed it, and so have each of its methods.
type Installation struct {
	// common is the store of agent 0. Agents are numbered from 1.
	common *Store
}

// NewInstallation returns that of a database. Answers may be nil.
func NewInstallation(db DB, answers *Answers) *Installation {
	return &Installation{&Store{DB: db, Answers: answers}}
}

// RegisterAgent writes the record for [store.Agents.PutAgent].
func RegisterAgent(ctx context.Context, db DB, id elizago.ID, sealedCharacter []byte) error {
	return Exec(ctx, db, SQL(`INSERT INTO agents (id, character, created_at, updated_at) VALUES ($1, $2, $3, $3)
		ON CONFLICT (id) DO UPDATE SET character = $2, updated_at = $3 WHERE agents.notes IS NULL`, id, sealedCharacter, time.Now().UnixMilli()))
}

// AgentNumber returns what stands for an agent in the column "agent". No later agent gets the same.
func AgentNumber(ctx context.Context, db DB, id elizago.ID) (int64, error) {
	return One(ctx, db, ScanValue[int64], `SELECT seq FROM agents WHERE id = $1`, id)
}

// SaveAgent implements [store.Agents].
func (in *Installation) SaveAgent(ctx context.Context, agent store.Agent) error {
	return Exec(ctx, in.common.DB, SQL(`INSERT INTO agents (id, character, notes, created_at, updated_at) VALUES ($1, $2, $3, $4, $4)
		ON CONFLICT (id) DO UPDATE SET character = $2, notes = $3, updated_at = $4`,
		agent.ID, agent.SealedCharacter, agent.SealedNotes, time.Now().UnixMilli()))
}

const selectAgents = `SELECT id, character, notes, created_at, updated_at FROM agents`

// Agent implements [store.Agents].
func (in *Installation) Agent(ctx context.Context, id elizago.ID) (store.Agent, error) {
	return One(ctx, in.common.DB, scanAgent, selectAgents+` WHERE id = $1`, id)
}

// Agents implements [store.Agents].
func (in *Installation) Agents(ctx context.Context) ([]store.Agent, error) {
	return ReadAgents(ctx, in.common.DB)
}

// ReadAgents works on a database of any format.
func ReadAgents(ctx context.Context, conn Conn) ([]store.Agent, error) {
	return All(ctx, conn, scanAgent, selectAgents+` ORDER BY seq`)
}

func scanAgent(row Row) (agent store.Agent, err error) {
	var created, updated int64
	err = row.Scan(&agent.ID, &agent.SealedCharacter, &agent.SealedNotes, &created, &updated)
	agent.CreatedAt, agent.UpdatedAt = time.UnixMilli(created), time.UnixMilli(updated)
	return agent, err
}

// DeleteAgent implements [store.Agents]. It asks the schema for the tables, so that none that is added later is forgotten.
func (in *Installation) DeleteAgent(ctx context.Context, id elizago.ID) error {
	db := in.common.DB
	agent, err := AgentNumber(ctx, db, id)
	if err != nil {
		return err
	}
	tables, err := All(ctx, db, ScanValue[string], `{
		SELECT quote_ident(table_name) FROM information_schema.columns WHERE table_schema = current_schema() AND column_name = 'agent' |
		SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'agent'}`)
	if err != nil {
		return err
	}
	var statements []Statement
	for _, table := range tables {
		statements = append(statements, SQL(`DELETE FROM `+table+` WHERE agent = $1`, agent))
	}
	defer in.common.invalidateAll()
	return Exec(ctx, db, append(statements,
		SQL(`DELETE FROM sessions WHERE agent_id = $1`, id), SQL(`DELETE FROM channel_changes WHERE agent_id = $1`, id),
		SQL(`DELETE FROM tokens WHERE agent_id = $1`, id), SQL(`DELETE FROM agents WHERE seq = $1`, agent))...)
}

var sessions = NewTable(Table[elizago.ID, store.Session]{
	Name: "sessions", Kind: "session", Key: []string{"id"}, Global: true,
	Columns: []string{"agent_id", "user_id", "expires_at"}, Values: func(s *store.Session) []any { return []any{s.AgentID, s.UserID, s.ExpiresAt.UnixMilli()} },
	Group: "sessions", Detach: func(s *store.Session) { s.Metadata = jsonx.Clone(s.Metadata) },
})

// PutSession implements [store.Sessions].
func (in *Installation) PutSession(ctx context.Context, session store.Session) error {
	return sessions.Put(ctx, in.common, session, session.ID)
}

// UpdateSession implements [store.Sessions].
func (in *Installation) UpdateSession(ctx context.Context, id elizago.ID, change func(*store.Session)) (updated store.Session, err error) {
	err = sessions.Update(ctx, in.common, id, func(session *store.Session, found bool) error {
		if !found {
			return fmt.Errorf("session %s: %w", id, elizago.ErrNotFound)
		}
		change(session)
		updated = *session
		return nil
	})
	return updated, err
}

// Session implements [store.Sessions].
func (in *Installation) Session(ctx context.Context, id elizago.ID) (store.Session, error) {
	return sessions.Get(ctx, in.common, id)
}

// Sessions implements [store.Sessions].
func (in *Installation) Sessions(ctx context.Context) ([]store.Session, error) {
	return sessions.List(ctx, in.common, "", `true ORDER BY {seq|rowid} DESC`)
}

// SessionsOf implements [store.Sessions].
func (in *Installation) SessionsOf(ctx context.Context, user elizago.ID) ([]store.Session, error) {
	return sessions.List(ctx, in.common, "", `user_id = $1 ORDER BY {seq|rowid} DESC`, user)
}

// DeleteSession implements [store.Sessions].
func (in *Installation) DeleteSession(ctx context.Context, id elizago.ID) error {
	return sessions.Delete(ctx, in.common, id)
}

// DeleteExpiredSessions implements [store.Sessions].
func (in *Installation) DeleteExpiredSessions(ctx context.Context, before time.Time) error {
	result, err := in.common.DB.Exec(ctx, SQL(`DELETE FROM sessions WHERE expires_at < $1`, before.UnixMilli()))
	if result.Changed {
		in.common.invalidateAll()
	}
	return err
}
