package remote

import (
	"context"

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
		Settings: jsonx.Encodable(snapshot.Settings), Store: wire.AbilitiesOf(agent.Store()),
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
