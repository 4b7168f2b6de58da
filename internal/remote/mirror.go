package remote

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/remote/wire"
)

// mirror brings the child's copy of the agent up to date, and returns a channel that is closed
// when the copy is behind again. It runs ahead of every request and answer to the child.
func (p *process) mirror(ctx context.Context) <-chan struct{} {
	agent := p.child.agent()
	p.mirroring.Lock()
	defer p.mirroring.Unlock()
	select {
	case <-p.outdated:
	default:
		if p.outdated != nil || agent == nil {
			return p.outdated
		}
	}
	snapshot, own := agent.Snapshot(), p.child.added.ids()
	character := agent.Character()
	if p.replayed != nil {
		character = *p.replayed
	}
	mirror := wire.Mirror{
		Components: make([]wire.Component, len(snapshot.Components)), Character: wire.Editable(character), CharacterDir: character.Dir,
		Settings: p.child.settings.around(jsonx.Encodable(snapshot.Settings)), Store: wire.AbilitiesOf(agent.Store()),
	}
	for i, registration := range snapshot.Components {
		component := wire.Describe(registration.Component)
		component.Plugin = registration.Plugin
		component.ID = own[identify(component)]
		mirror.Components[i] = component
	}
	if p.peer.Notify(ctx, "mirror", mirror) == nil {
		p.outdated = snapshot.Outdated
	}
	return snapshot.Outdated
}

// outdate has the next mirror sent, though the agent has not changed.
func (p *process) outdate() {
	p.mirroring.Lock()
	defer p.mirroring.Unlock()
	p.outdated = nil
}

// replay shows the child the character that its first run began with, until done is called.
// An Init that adds to the character then does not add again after each crash.
func (p *process) replay(first elizago.Character) (done func()) {
	show := func(character *elizago.Character) {
		p.mirroring.Lock()
		defer p.mirroring.Unlock()
		p.replayed, p.outdated = character, nil
	}
	show(&first)
	return func() { show(nil) }
}

// keepMirrored is for the child's background work, which may get no request to bring it up to date.
func (p *process) keepMirrored() {
	for {
		select {
		case <-p.mirror(p.child.life):
		case <-p.gone:
			return
		}
	}
}

// baseLifetime is how long a child keeps a state after its last use.
const baseLifetime = time.Second

// bases are the states that a child already has. One turn makes a call for every
// action, and the state, which holds the conversation, is most of each. So it is
// sent once, and the calls carry what differs.
type bases struct {
	mu      sync.Mutex
	byRoom  map[elizago.ID]*base
	lastRef int64
}

// base is one shared state. The child keeps it until its last user has released it.
type base struct {
	ref   int64
	state elizago.State
	// users counts the calls that need it, and byRoom as one more.
	users  int
	expiry *time.Timer
}

// trim leaves out of a turn what the child has. Call done once the call has ended.
func (p *process) trim(ctx context.Context, turn *wire.Turn) (trimmed *wire.Turn, done func()) {
	if !hasConversation(turn.State) {
		return turn, func() {} // It is small.
	}
	p.bases.mu.Lock()
	defer p.bases.mu.Unlock()
	room, short := turn.Room.ID, *turn
	b, reusable := p.bases.byRoom[room]
	if reusable {
		short.State, reusable = difference(turn.State, b.state)
	}
	if !reusable {
		b = p.share(ctx, room, turn.State)
		if b == nil {
			return turn, func() {}
		}
		short.State, _ = difference(turn.State, b.state)
	}
	short.Base = b.ref
	b.users++
	b.expiry.Reset(baseLifetime)
	return &short, func() {
		p.bases.mu.Lock()
		defer p.bases.mu.Unlock()
		p.release(b)
	}
}

// share makes state the room's base. It returns nil if it could not be sent.
func (p *process) share(ctx context.Context, room elizago.ID, state elizago.State) *base {
	all := &p.bases
	all.lastRef++
	b := &base{ref: all.lastRef, state: state, users: 1}
	if p.peer.Notify(ctx, "share", wire.Shared{Ref: b.ref, State: state}) != nil {
		return nil
	}
	if earlier := all.byRoom[room]; earlier != nil {
		earlier.expiry.Stop()
		p.release(earlier)
	}
	all.byRoom[room] = b
	b.expiry = time.AfterFunc(baseLifetime, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if all.byRoom[room] == b {
			delete(all.byRoom, room)
			p.release(b)
		}
	})
	return b
}

func (p *process) release(b *base) {
	b.users--
	if b.users == 0 {
		go p.peer.Notify(context.Background(), "unshare", wire.Shared{Ref: b.ref}) //nolint:errcheck // It fails only if the child has gone.
	}
}

func hasConversation(state elizago.State) bool {
	for _, result := range state.Providers {
		if len(result.Messages) > 0 {
			return true
		}
	}
	return false
}

// difference returns what to lay over base to get state. It reports false if that
// is impossible, or would have to include the conversation.
func difference(state, base elizago.State) (elizago.State, bool) {
	values, keepsValues := changed(state.Values, base.Values)
	providers, keepsProviders := changed(state.Providers, base.Providers)
	delta := elizago.State{Text: state.Text, Values: values, Providers: providers}
	return delta, keepsValues && keepsProviders && !hasConversation(delta)
}

// changed returns the entries of now that differ from before, and whether now has all of its keys.
func changed[V any](now, before map[string]V) (map[string]V, bool) {
	entries, kept := map[string]V{}, 0
	for key, value := range now {
		earlier, had := before[key]
		if had {
			kept++
		}
		// This is quick for what snapshots share, as it stops at equal pointers.
		if !had || !reflect.DeepEqual(value, earlier) {
			entries[key] = value
		}
	}
	return entries, kept == len(before)
}
