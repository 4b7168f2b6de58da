// Package people knows which entities are one person, and by what user id a client calls them.
//
// Linked identities stay separate entities in the stores. A link is read when it is needed, so it can be undone.
package people

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

const (
	// MaxUserIDBytes is the longest user id.
	MaxUserIDBytes = 512
	// cachedEntities is how many are remembered, at a few hundred bytes each.
	cachedEntities = 1 << 15
)

// ErrBadUserID refuses one that is empty or too long.
var ErrBadUserID = fmt.Errorf("a user id has from 1 to %d bytes", MaxUserIDBytes)

// changed names identities that a node must read again.
const changed cluster.Topic[[]elizago.ID] = "identities"

// Directory is that of an installation. It is safe for concurrent use.
type Directory struct {
	db store.Database

	mu    sync.Mutex
	cache *simplelru.LRU[elizago.ID, entry]
	// drops counts what has left the cache, so that a read which a change overtook is not kept.
	drops uint64
}

// entry is what is cached under an entity. Its slices are never changed.
type entry struct {
	person person
	// searched are the agents whose former entities it has.
	searched []elizago.ID
}

// NewDirectory returns that of a database, and follows the other nodes until that is closed.
func NewDirectory(db store.Database) *Directory {
	d := &Directory{db: db}
	d.cache, _ = simplelru.NewLRU[elizago.ID, entry](cachedEntities, nil) // The size is positive.
	changed.Subscribe(db.Cluster(), d.drop)
	cluster.Resync.Subscribe(db.Cluster(), func(struct{}) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.cache.Purge()
		d.drops++
	})
	return d
}

// Note is [elizago.PersonID], and remembers the user id, so that the person can be listed under it.
func (d *Directory) Note(ctx context.Context, userID string) (elizago.ID, error) {
	if userID == "" || len(userID) > MaxUserIDBytes {
		return "", ErrBadUserID
	}
	id := elizago.PersonID(userID)
	known, err := d.read(ctx, "", id)
	if err != nil || known.get(id).UserID != "" {
		return id, err
	}
	err = d.db.Identities().Name(ctx, id, userID)
	d.drop(known.ids())
	changed.Broadcast(d.db.Cluster(), known.ids())
	return id, err
}

// Identities lists the entities that are the same person as one, itself included, as an agent
// knows them. All of them give the same list. Its first entry stands for the person.
func (d *Directory) Identities(ctx context.Context, agent, entity elizago.ID) ([]elizago.ID, error) {
	if entity == "" || entity == agent {
		return []elizago.ID{entity}, nil
	}
	known, err := d.read(ctx, agent, entity)
	if err != nil {
		return nil, err
	}
	var ids []elizago.ID
	for _, identity := range known {
		if identity.FormerOf == "" || identity.FormerOf == agent || identity.ID == entity {
			ids = append(ids, identity.ID)
		}
	}
	return ids, nil
}

// read returns an entity's person, from the cache if it can. It has the former entities of the agent, if one is given.
func (d *Directory) read(ctx context.Context, agent, entity elizago.ID) (person, error) {
	d.mu.Lock()
	cached, found := d.cache.Get(entity)
	drops := d.drops
	d.mu.Unlock()
	if found && (agent == "" || slices.Contains(cached.searched, agent)) {
		return cached.person, nil
	}
	var err error
	if !found {
		cached.person, err = d.load(ctx, entity)
	}
	if err == nil && agent != "" {
		cached.person, err = d.withFormer(ctx, cached.person, agent)
		cached.searched = append(slices.Clip(cached.searched), agent)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil && d.drops == drops {
		d.cache.Add(entity, cached)
	}
	return cached.person, err
}

// load reads an entity's person from the database.
func (d *Directory) load(ctx context.Context, entity elizago.ID) (person, error) {
	found, err := d.db.Identities().Of(ctx, entity)
	if len(found) == 0 {
		return person{{ID: entity, Person: entity}}, err
	}
	at := slices.IndexFunc(found, func(identity store.Identity) bool { return identity.ID == identity.Person })
	if at < 0 {
		return nil, errors.New("the table of identities is damaged; restore a backup")
	}
	return slices.Concat(found[at:at+1], found[:at], found[at+1:]), err
}

func (d *Directory) drop(ids []elizago.ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, id := range ids {
		d.cache.Remove(id)
	}
	d.drops++
}
