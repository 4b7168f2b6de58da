package people

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// MaxIdentities is how many can be linked as one person. Former entities do not count.
const MaxIdentities = 16

// Why links are not changed.
var (
	ErrTooMany   = fmt.Errorf("a person has at most %d identities; unlink one first", MaxIdentities)
	ErrSame      = errors.New("both ids name the same identity; give two")
	ErrNotLinked = errors.New("these two are not linked")
)

// Link makes the people of two entities one.
func (d *Directory) Link(ctx context.Context, entity, other elizago.ID) error {
	return d.change(ctx, []elizago.ID{entity, other}, func(all person) (person, error) {
		a, b := all.current(entity), all.current(other)
		switch {
		case a.ID == b.ID:
			return nil, ErrSame
		case a.Person == b.Person:
			return all, nil
		case len(slices.DeleteFunc(slices.Clone(all), isFormer)) > MaxIdentities:
			return nil, ErrTooMany
		}
		link(a, b)
		return all, nil
	})
}

// Unlink undoes a link. Of two that are linked through others, it undoes the link by which other leads to entity.
func (d *Directory) Unlink(ctx context.Context, entity, other elizago.ID) error {
	return d.change(ctx, []elizago.ID{entity, other}, func(all person) (person, error) {
		a, b := all.current(entity), all.current(other)
		if a.ID == b.ID {
			return nil, ErrSame
		}
		for _, next := range b.Links {
			if slices.Contains(all.reach(next, b.ID), a.ID) {
				unlink(b, all.get(next))
				return all, nil
			}
		}
		return nil, ErrNotLinked
	})
}

// Forget deletes the user ids and the links of a person's identities.
func (d *Directory) Forget(ctx context.Context, entities ...elizago.ID) error {
	return d.change(ctx, entities, func(all person) (person, error) {
		gone := slices.Clone(entities)
		for _, identity := range all {
			if slices.Contains(entities, all.current(identity.ID).ID) {
				gone = append(gone, identity.ID)
			}
		}
		isGone := func(id elizago.ID) bool { return slices.Contains(gone, id) }
		all = slices.DeleteFunc(all, func(identity store.Identity) bool { return isGone(identity.ID) })
		for i := range all {
			all[i].Links = slices.DeleteFunc(all[i].Links, isGone)
		}
		return all, nil
	})
}

// change edits the identities of some entities' people, and returns once every node has the result.
func (d *Directory) change(ctx context.Context, entities []elizago.ID, edit func(person) (person, error)) error {
	unlock, err := d.db.Cluster().Lock(ctx, string(changed))
	if err != nil {
		return err
	}
	defer unlock()
	var all person
	for _, entity := range entities {
		if all.get(entity) == nil {
			found, err := d.load(ctx, entity)
			if err != nil {
				return err
			}
			all = append(all, found...)
		}
	}
	touched := all.ids()
	all, err = edit(all)
	if err != nil {
		return err
	}
	all.regroup()
	// Once the write has begun, every cache must follow it.
	ctx = context.WithoutCancel(ctx)
	err = d.db.Identities().Change(ctx, all, slices.DeleteFunc(slices.Clone(touched), func(id elizago.ID) bool { return all.get(id) != nil }))
	d.drop(touched)
	changed.BroadcastAndWait(ctx, d.db.Cluster(), touched)
	return err
}

// person is a person's identities, and first the one that stands for them. During a change it holds several people.
type person []store.Identity

func (p person) get(id elizago.ID) *store.Identity {
	if at := slices.IndexFunc(p, func(identity store.Identity) bool { return identity.ID == id }); at >= 0 {
		return &p[at]
	}
	return nil
}

// current is get, but for a former entity it returns the identity of its user id.
func (p person) current(id elizago.ID) *store.Identity {
	identity := p.get(id)
	if isFormer(*identity) {
		return p.get(identity.Links[0])
	}
	return identity
}

func (p person) ids() []elizago.ID {
	ids := make([]elizago.ID, len(p))
	for i, identity := range p {
		ids[i] = identity.ID
	}
	return ids
}

// reach lists the identities that links lead to from one, without passing through another.
func (p person) reach(from, barred elizago.ID) []elizago.ID {
	found := []elizago.ID{from}
	for i := 0; i < len(found); i++ {
		for _, next := range p.get(found[i]).Links {
			if next != barred && !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return found
}

// regroup chooses who stands for each set of linked identities: the first that has a user id, or else the first.
func (p person) regroup() {
	for _, named := range []bool{false, true} {
		for _, identity := range slices.Backward(p) {
			if !isFormer(identity) && named == (identity.UserID != "") {
				for _, id := range p.reach(identity.ID, "") {
					p.get(id).Person = identity.ID
				}
			}
		}
	}
}

func link(a, b *store.Identity) { a.Links, b.Links = append(a.Links, b.ID), append(b.Links, a.ID) }

func unlink(a, b *store.Identity) {
	a.Links = slices.DeleteFunc(a.Links, func(id elizago.ID) bool { return id == b.ID })
	b.Links = slices.DeleteFunc(b.Links, func(id elizago.ID) bool { return id == a.ID })
}
