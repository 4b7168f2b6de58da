package sqlstore

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

var (
	entities = NewTable(Table[elizago.ID, elizago.Entity]{
		Name: "entities", Kind: "entity", Key: []string{"id"}, ID: func(e *elizago.Entity) *elizago.ID { return &e.ID },
		Group: "entities", Detach: func(e *elizago.Entity) { e.Metadata, e.Names = jsonx.Clone(e.Metadata), slices.Clone(e.Names) },
	})
	components = NewTable(Table[elizago.ID, elizago.EntityComponent]{
		Name: "components", Key: []string{"id"}, Columns: []string{"entity_id", "created_at"},
		Values: func(c *elizago.EntityComponent) []any { return []any{c.EntityID, c.CreatedAt.UnixMilli()} },
		Group:  "components", Detach: func(c *elizago.EntityComponent) { c.Data = jsonx.Clone(c.Data) },
	})
	relationships = NewTable(Table[elizago.ID, elizago.Relationship]{
		Name: "relationships", Key: []string{"source_id", "target_id"},
		Group: "relationships", Detach: func(r *elizago.Relationship) { r.Metadata, r.Tags = jsonx.Clone(r.Metadata), slices.Clone(r.Tags) },
	})
)

// PutEntity implements [elizago.EntityStore].
func (s *Store) PutEntity(ctx context.Context, entity elizago.Entity) error {
	return entities.Put(ctx, s, entity, entity.ID)
}

// UpdateEntity implements [elizago.AtomicStore].
func (s *Store) UpdateEntity(ctx context.Context, id elizago.ID, change func(*elizago.Entity, bool) error) error {
	return entities.Update(ctx, s, id, change)
}

// Entity implements [elizago.EntityStore].
func (s *Store) Entity(ctx context.Context, id elizago.ID) (elizago.Entity, error) {
	return entities.Get(ctx, s, id)
}

// DeleteEntity implements [elizago.EntityStore].
func (s *Store) DeleteEntity(ctx context.Context, id elizago.ID) error {
	defer s.invalidateAll()
	return Exec(ctx, s.DB,
		SQL(`DELETE FROM components WHERE agent = $1 AND entity_id = $2`, s.Agent, id),
		SQL(`DELETE FROM relationships WHERE `+atEitherEnd, s.Agent, id),
		SQL(`DELETE FROM participants WHERE agent = $1 AND entity_id = $2`, s.Agent, id),
		SQL(entities.remove, s.Agent, id))
}

// PutComponent implements [elizago.EntityStore].
func (s *Store) PutComponent(ctx context.Context, component elizago.EntityComponent) error {
	row, _, err := components.row(s, &component, component.ID)
	if err != nil {
		return err
	}
	// As a new row it comes after the others of the same time.
	return components.write(ctx, s, component.ID, SQL(components.remove, s.Agent, component.ID), SQL(components.put, row...))
}

// Components implements [elizago.EntityStore].
func (s *Store) Components(ctx context.Context, entity elizago.ID) ([]elizago.EntityComponent, error) {
	return components.List(ctx, s, "", `agent = $1 AND entity_id = $2 ORDER BY created_at, {seq|rowid}`, s.Agent, entity)
}

// ComponentsFrom implements [store.Inspector].
func (s *Store) ComponentsFrom(ctx context.Context, source elizago.ID) ([]elizago.EntityComponent, error) {
	naming, err := components.List(ctx, s, "", `agent = $1 AND {strpos|instr}(doc, $2) > 0`, s.Agent, source)
	return slices.DeleteFunc(naming, func(c elizago.EntityComponent) bool { return c.SourceEntityID != source }), err
}

// DeleteComponent implements [elizago.EntityStore].
func (s *Store) DeleteComponent(ctx context.Context, id elizago.ID) error {
	return components.Delete(ctx, s, id)
}

// PutRelationship implements [elizago.EntityStore].
func (s *Store) PutRelationship(ctx context.Context, relationship elizago.Relationship) error {
	return relationships.Put(ctx, s, relationship, relationship.SourceID, relationship.TargetID)
}

// atEitherEnd names the agent twice, so that SQLite uses an index for each end.
const atEitherEnd = `(agent = $1 AND source_id = $2 OR agent = $1 AND target_id = $2)`

// Relationships implements [elizago.EntityStore].
func (s *Store) Relationships(ctx context.Context, entity elizago.ID) ([]elizago.Relationship, error) {
	return relationships.List(ctx, s, "", atEitherEnd+` ORDER BY source_id <> $2, source_id, target_id`, s.Agent, entity)
}

// DeleteRelationship implements [elizago.EntityStore].
func (s *Store) DeleteRelationship(ctx context.Context, source, target elizago.ID) error {
	return relationships.Delete(ctx, s, source, target)
}
