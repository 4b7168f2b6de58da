package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// Identities implements [store.Database].
func (in *Installation) Identities() store.Identities { return identities{in.common.DB} }

type identities struct{ db DB }

func (s identities) Of(ctx context.Context, entity elizago.ID) ([]store.Identity, error) {
	return All(ctx, s.db, func(row Row) (identity store.Identity, err error) {
		var links string
		err = row.Scan(&identity.ID, &identity.Person, &identity.UserID, &identity.FormerOf, &links)
		for link := range strings.FieldsSeq(links) {
			identity.Links = append(identity.Links, elizago.ID(link))
		}
		return identity, err
	}, `SELECT id, person_id, user_id, former_of, links FROM identities WHERE person_id = (SELECT person_id FROM identities WHERE id = $1) ORDER BY id`, entity)
}

func (s identities) Name(ctx context.Context, entity elizago.ID, userID string) error {
	return Exec(ctx, s.db, SQL(`INSERT INTO identities (id, person_id, user_id) VALUES ($1, $1, $2)
		ON CONFLICT (id) DO UPDATE SET user_id = $2 WHERE identities.user_id = ''`, entity, userID))
}

func (s identities) Change(ctx context.Context, put []store.Identity, remove []elizago.ID) error {
	var statements []Statement
	for _, identity := range put {
		var links strings.Builder
		for _, link := range identity.Links {
			links.WriteString(string(link) + " ")
		}
		statements = append(statements, SQL(`INSERT INTO identities (id, person_id, former_of, links) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET person_id = $2, former_of = $3, links = $4`, identity.ID, identity.Person, identity.FormerOf, links.String()))
	}
	return Exec(ctx, s.db, append(statements, SQL(`DELETE FROM identities WHERE id = ANY ($1)`, remove))...)
}

// storedElsewhere selects the agents whose store is a plugin's. Any other has at least its own entity here.
const storedElsewhere = `SELECT seq FROM agents WHERE NOT EXISTS (SELECT 1 FROM entities WHERE agent = agents.seq)`

func (s identities) Known(ctx context.Context, entities []elizago.ID) ([]store.Acquaintance, error) {
	return All(ctx, s.db, func(row Row) (known store.Acquaintance, err error) {
		var doc []byte
		if err := row.Scan(&known.Agent, &known.Entity.ID, &doc); err != nil || doc == nil {
			return known, err
		}
		err = jsonx.Unmarshal(doc, &known.Entity)
		return known, err
	}, `SELECT a.id, known.id, known.doc FROM (
			SELECT agent, id, doc FROM entities WHERE id = ANY ($1)
			UNION ALL
			SELECT DISTINCT agent, entity_id, NULL FROM runs WHERE agent IN (`+storedElsewhere+`) AND entity_id = ANY ($1)
		) known JOIN agents a ON a.seq = known.agent ORDER BY a.seq, known.id`, entities)
}

// roomsOfEntity takes the ids of an agent and of an entity.
const (
	agentNumber   = `(SELECT seq FROM agents WHERE id = $1)`
	roomsOfEntity = `(SELECT room_id FROM participants WHERE agent = ` + agentNumber + ` AND entity_id = $2)`
)

func (s identities) LastSeen(ctx context.Context, agent, entity elizago.ID) (time.Time, error) {
	// Imported messages have no runs.
	at, err := One(ctx, s.db, ScanValue[int64], `SELECT coalesce(
		(SELECT max(accepted_at) FROM runs WHERE agent = `+agentNumber+` AND entity_id = $2),
		(SELECT max(created_at) FROM memories {|INDEXED BY memories_by_room}
			WHERE agent = `+agentNumber+` AND room_id IN `+roomsOfEntity+` AND tbl = 'messages' AND entity_id = $2),
		0)`, agent, entity)
	if at == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(at), err
}

func (s identities) Sources(ctx context.Context, agent, entity elizago.ID) ([]string, error) {
	rooms, err := All(ctx, s.db, ScanDoc[struct {
		Source string `json:"source"`
	}], `SELECT doc FROM rooms WHERE agent = `+agentNumber+` AND id IN `+roomsOfEntity, agent, entity)
	var sources []string
	for _, room := range rooms {
		if room.Source != "" && !slices.Contains(sources, room.Source) {
			sources = append(sources, room.Source)
		}
	}
	return sources, err
}

func (s identities) HasPosted(ctx context.Context, entity elizago.ID) (bool, error) {
	_, err := One(ctx, s.db, scanID, `SELECT author_id FROM channel_messages WHERE author_id = $1 LIMIT 1`, entity)
	if errors.Is(err, elizago.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Search reads each table once and joins them here, as neither database folds case as match may.
func (s identities) Search(ctx context.Context, agent elizago.ID, match func(elizago.ID, string, []byte) bool) ([]elizago.ID, error) {
	type candidate struct {
		id             elizago.ID
		userID         string
		known, matches bool
	}
	people := map[elizago.ID]*candidate{}
	// personOf has an entry for each identity, and people one for each person.
	personOf := map[elizago.ID]*candidate{}
	add := func(id, person elizago.ID) *candidate {
		if people[person] == nil {
			people[person] = &candidate{id: person}
		}
		personOf[id] = people[person]
		return people[person]
	}
	err := s.db.Query(ctx, func(rows Rows) error {
		for rows.Next() {
			var id, person, userID string
			if err := rows.Scan(&id, &person, &userID); err != nil {
				return err
			}
			c := add(elizago.ID(id), elizago.ID(person))
			c.known, c.matches = agent == "", c.matches || match == nil || match(elizago.ID(id), userID, nil)
			if id == person {
				c.userID = userID
			}
		}
		return nil
	}, `SELECT id, person_id, user_id FROM identities WHERE user_id <> '' OR links <> ''`)
	if err != nil {
		return nil, err
	}

	doc, where := `doc`, new(Filter)
	if match == nil {
		doc = `NULL`
	}
	where.Add(agent == "", `true`)
	where.Add(agent != "", `agent = (SELECT seq FROM agents WHERE id = ?)`, agent)
	err = s.db.Query(ctx, func(rows Rows) error {
		for rows.Next() {
			var id elizago.ID
			var doc []byte
			if err := rows.Scan((*string)(&id), &doc); err != nil {
				return err
			}
			c := personOf[id]
			if c == nil {
				c = add(id, id)
			}
			c.known, c.matches = true, c.matches || match == nil || match(id, "", doc)
		}
		return nil
	}, `SELECT id, `+doc+` FROM entities WHERE `+where.String()+`
		UNION ALL SELECT DISTINCT entity_id, NULL FROM runs WHERE agent IN (`+storedElsewhere+`) AND `+where.String(), where.Args...)
	if err != nil {
		return nil, err
	}

	agents, err := All(ctx, s.db, scanID, `SELECT id FROM agents`)
	for _, id := range agents {
		delete(people, id)
	}
	found := slices.DeleteFunc(slices.Collect(maps.Values(people)), func(c *candidate) bool { return !c.known || !c.matches })
	slices.SortFunc(found, func(a, b *candidate) int {
		if a.userID == "" || b.userID == "" {
			return cmp.Or(len(b.userID)-len(a.userID), strings.Compare(string(a.id), string(b.id)))
		}
		return strings.Compare(a.userID, b.userID)
	})
	ids := make([]elizago.ID, len(found))
	for i, c := range found {
		ids[i] = c.id
	}
	return ids, err
}
