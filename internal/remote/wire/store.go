package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/elizago/elizago"
)

const storePrefix = "store."

// Abilities says which optional interfaces a store has.
type Abilities struct {
	Atomic  bool `json:"atomic,omitempty"`
	Vectors bool `json:"vectors,omitempty"`
}

// AbilitiesOf takes a nil store too.
func AbilitiesOf(store elizago.Store) (has Abilities) {
	_, has.Atomic = store.(elizago.AtomicStore)
	_, has.Vectors = store.(elizago.VectorStore)
	return has
}

// StoreMethod serves a method of [elizago.Store] or of one of its abilities. It returns nil for any other name.
func StoreMethod(store elizago.Store, name string) Method {
	name, isStore := strings.CutPrefix(name, storePrefix)
	if !isStore || store == nil {
		return nil
	}
	if method := methodOf(store, name); method != nil {
		return method
	}
	if atomic, ok := store.(elizago.AtomicStore); ok && strings.HasPrefix(name, "Update") {
		return swapMethod(atomic, name)
	}
	if vectors, ok := store.(elizago.VectorStore); ok {
		return methodOf(vectors, name)
	}
	return nil
}

// ReadsStore reports whether a method answers with what a store holds.
func ReadsStore(name string) bool {
	name, isStore := strings.CutPrefix(name, storePrefix)
	method, found := reflect.TypeFor[elizago.Store]().MethodByName(name)
	return isStore && (!found || method.Type.NumOut() > 1)
}

// methodOf looks in the interface S, which keeps an implementation's other methods out of reach.
func methodOf[S any](store S, name string) Method {
	method, found := reflect.TypeFor[S]().MethodByName(name)
	if !found {
		return nil
	}
	return With(func(ctx context.Context, given []json.RawMessage) (any, error) {
		if len(given) != method.Type.NumIn()-1 {
			return nil, fmt.Errorf("%s takes a list of %d arguments", storePrefix+name, method.Type.NumIn()-1)
		}
		args := []reflect.Value{reflect.ValueOf(ctx)}
		for i, raw := range given {
			arg := reflect.New(method.Type.In(i + 1))
			if err := json.Unmarshal(raw, arg.Interface()); err != nil {
				return nil, fmt.Errorf("argument %d of %s: %w", i+1, storePrefix+name, err)
			}
			args = append(args, arg.Elem())
		}
		function := reflect.ValueOf(&store).Elem().Method(method.Index)
		call := function.Call
		if method.Type.IsVariadic() {
			call = function.CallSlice
		}
		results := call(args)
		if err, _ := reflect.TypeAssert[error](results[len(results)-1]); err != nil || len(results) == 1 {
			return nil, err
		}
		if results[0].Kind() == reflect.Slice && results[0].IsNil() {
			return []struct{}{}, nil
		}
		return results[0].Interface(), nil
	})
}

// Store returns the store that the other side serves.
func Store(call Caller, has Abilities) elizago.Store {
	store, updates, vectors := remoteStore{call}, remoteUpdates{call}, remoteVectors{remoteStore{call}}
	switch {
	case has.Atomic && has.Vectors:
		return struct {
			remoteVectors
			remoteUpdates
		}{vectors, updates}
	case has.Atomic:
		return struct {
			remoteStore
			remoteUpdates
		}{store, updates}
	case has.Vectors:
		return vectors
	}
	return store
}

// remoteStore makes each call a request, and keeps nothing.
type remoteStore struct{ call Caller }

func (s remoteStore) write(ctx context.Context, method string, args ...any) error {
	return s.call(ctx, storePrefix+method, args, nil, nil)
}

func read[T any](ctx context.Context, s remoteStore, method string, args ...any) (T, error) {
	return ask[T](ctx, s.call, storePrefix+method, orEmpty(args))
}

func (s remoteStore) PutMemories(ctx context.Context, memories ...elizago.Memory) error {
	return s.write(ctx, "PutMemories", memories)
}

func (s remoteStore) Memory(ctx context.Context, id elizago.ID) (elizago.Memory, error) {
	return read[elizago.Memory](ctx, s, "Memory", id)
}

func (s remoteStore) Memories(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
	return read[[]elizago.Memory](ctx, s, "Memories", query)
}

func (s remoteStore) CountMemories(ctx context.Context, query elizago.MemoryQuery) (int, error) {
	return read[int](ctx, s, "CountMemories", query)
}

func (s remoteStore) SearchMemories(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error) {
	return read[[]elizago.Memory](ctx, s, "SearchMemories", query, text)
}

func (s remoteStore) DeleteMemories(ctx context.Context, ids ...elizago.ID) error {
	return s.write(ctx, "DeleteMemories", ids)
}

func (s remoteStore) PutEntity(ctx context.Context, entity elizago.Entity) error {
	return s.write(ctx, "PutEntity", entity)
}

func (s remoteStore) Entity(ctx context.Context, id elizago.ID) (elizago.Entity, error) {
	return read[elizago.Entity](ctx, s, "Entity", id)
}

func (s remoteStore) DeleteEntity(ctx context.Context, id elizago.ID) error {
	return s.write(ctx, "DeleteEntity", id)
}

func (s remoteStore) PutComponent(ctx context.Context, component elizago.EntityComponent) error {
	return s.write(ctx, "PutComponent", component)
}

func (s remoteStore) Components(ctx context.Context, entity elizago.ID) ([]elizago.EntityComponent, error) {
	return read[[]elizago.EntityComponent](ctx, s, "Components", entity)
}

func (s remoteStore) DeleteComponent(ctx context.Context, id elizago.ID) error {
	return s.write(ctx, "DeleteComponent", id)
}

func (s remoteStore) PutRelationship(ctx context.Context, relationship elizago.Relationship) error {
	return s.write(ctx, "PutRelationship", relationship)
}

func (s remoteStore) Relationships(ctx context.Context, entity elizago.ID) ([]elizago.Relationship, error) {
	return read[[]elizago.Relationship](ctx, s, "Relationships", entity)
}

func (s remoteStore) DeleteRelationship(ctx context.Context, source, target elizago.ID) error {
	return s.write(ctx, "DeleteRelationship", source, target)
}

func (s remoteStore) PutWorld(ctx context.Context, world elizago.World) error {
	return s.write(ctx, "PutWorld", world)
}

func (s remoteStore) World(ctx context.Context, id elizago.ID) (elizago.World, error) {
	return read[elizago.World](ctx, s, "World", id)
}

func (s remoteStore) Worlds(ctx context.Context) ([]elizago.World, error) {
	return read[[]elizago.World](ctx, s, "Worlds")
}

func (s remoteStore) DeleteWorld(ctx context.Context, id elizago.ID) error {
	return s.write(ctx, "DeleteWorld", id)
}

func (s remoteStore) PutRoom(ctx context.Context, room elizago.Room) error {
	return s.write(ctx, "PutRoom", room)
}

func (s remoteStore) Room(ctx context.Context, id elizago.ID) (elizago.Room, error) {
	return read[elizago.Room](ctx, s, "Room", id)
}

func (s remoteStore) Rooms(ctx context.Context, query elizago.RoomQuery) ([]elizago.Room, error) {
	return read[[]elizago.Room](ctx, s, "Rooms", query)
}

func (s remoteStore) DeleteRoom(ctx context.Context, id elizago.ID) error {
	return s.write(ctx, "DeleteRoom", id)
}

func (s remoteStore) PutParticipant(ctx context.Context, participant elizago.Participant) error {
	return s.write(ctx, "PutParticipant", participant)
}

func (s remoteStore) Participant(ctx context.Context, room, entity elizago.ID) (elizago.Participant, error) {
	return read[elizago.Participant](ctx, s, "Participant", room, entity)
}

func (s remoteStore) Participants(ctx context.Context, room elizago.ID) ([]elizago.Participant, error) {
	return read[[]elizago.Participant](ctx, s, "Participants", room)
}

func (s remoteStore) DeleteParticipant(ctx context.Context, room, entity elizago.ID) error {
	return s.write(ctx, "DeleteParticipant", room, entity)
}

func (s remoteStore) PutTask(ctx context.Context, task elizago.Task) error {
	return s.write(ctx, "PutTask", task)
}

func (s remoteStore) Task(ctx context.Context, id elizago.ID) (elizago.Task, error) {
	return read[elizago.Task](ctx, s, "Task", id)
}

func (s remoteStore) Tasks(ctx context.Context, query elizago.TaskQuery) ([]elizago.Task, error) {
	return read[[]elizago.Task](ctx, s, "Tasks", query)
}

func (s remoteStore) DeleteTask(ctx context.Context, id elizago.ID) error {
	return s.write(ctx, "DeleteTask", id)
}

func (s remoteStore) PutCache(ctx context.Context, key string, value json.RawMessage) error {
	return s.write(ctx, "PutCache", key, value)
}

func (s remoteStore) Cache(ctx context.Context, key string) (json.RawMessage, error) {
	return read[json.RawMessage](ctx, s, "Cache", key)
}

func (s remoteStore) DeleteCache(ctx context.Context, key string) error {
	return s.write(ctx, "DeleteCache", key)
}

type remoteVectors struct{ remoteStore }

func (s remoteVectors) Unembedded(ctx context.Context, model string, limit int) ([]elizago.Memory, error) {
	return read[[]elizago.Memory](ctx, s.remoteStore, "Unembedded", model, limit)
}

func (s remoteVectors) PutEmbeddings(ctx context.Context, model string, embeddings ...elizago.Embedding) error {
	return s.write(ctx, "PutEmbeddings", model, embeddings)
}

func (s remoteVectors) NearestMemories(ctx context.Context, query elizago.MemoryQuery, model string, vector []float32) ([]elizago.Match, error) {
	return read[[]elizago.Match](ctx, s.remoteStore, "NearestMemories", query, model, vector)
}
