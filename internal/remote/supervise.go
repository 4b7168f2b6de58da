package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"
)

const (
	firstBackoff = 50 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// stableAfter is how long a process must last for its end to count as a first failure.
	stableAfter = time.Minute
)

// gate holds calls back while a child may be hung or is restarting, so that a
// failure costs only the calls that were in flight.
type gate struct {
	mu      sync.Mutex
	process *process
	// shut is nil while calls may pass, and is closed when they should look again.
	shut chan struct{}
	// down is why the last restart failed. Nobody waits for the next.
	down error
}

func (g *gate) set(edit func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.shut != nil {
		close(g.shut)
		g.shut = nil
	}
	edit()
}

func (g *gate) open(p *process) { g.set(func() { g.process, g.down = p, nil }) }
func (g *gate) hold(p *process) { g.set(func() { g.process, g.shut = p, make(chan struct{}) }) }
func (g *gate) fail(err error)  { g.set(func() { g.down = err }) }

func (g *gate) current() *process {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.process
}

func (g *gate) pass(ctx context.Context) (*process, error) {
	for {
		g.mu.Lock()
		p, shut, down := g.process, g.shut, g.down
		g.mu.Unlock()
		switch {
		case p.peer.Serving(ctx): // The child's own start may need its own components.
			return p, nil
		case down != nil:
			return nil, down
		case shut == nil && (p.alive() || !p.supervised.Load()):
			return p, nil
		case shut == nil:
			shut = p.unwatched
		}
		select {
		case <-shut:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// call makes a request of whichever process is the child now.
func (c *Child) call(ctx context.Context, method string, params, result any, onStream func(json.RawMessage)) error {
	p, err := c.gate.pass(ctx)
	if err != nil {
		return err
	}
	err = p.call(ctx, method, params, result, onStream)
	if err != nil && ctx.Err() != nil {
		select {
		case p.timedOut <- struct{}{}:
		default:
		}
	}
	return err
}

// supervise restarts the child whenever it ends, until its agent stops.
func (c *Child) supervise() {
	defer func() {
		if !c.gate.current().alive() {
			c.gate.fail(fmt.Errorf("plugin process %s has stopped", c.config.Name))
		} else {
			c.gate.open(c.gate.current())
		}
	}()
	backoff := firstBackoff
	for p := c.gate.current(); c.watch(p); {
		if time.Since(p.started) > stableAfter {
			backoff = firstBackoff
		}
		for cause := p.ending(); cause != nil; backoff = min(2*backoff, maxBackoff) {
			c.noteFailure(cause)
			c.logger().Error("the plugin process ended, and will be restarted", "error", cause, "in", backoff)
			select {
			case <-time.After(backoff):
			case <-c.life.Done():
				return
			}
			p, cause = c.restart()
			if cause != nil {
				c.gate.fail(fmt.Errorf("plugin process %s is down and being restarted: %w", c.config.Name, cause))
			}
		}
		c.noteRestart()
		c.gate.open(p)
		c.logger().Info("the plugin process has restarted")
	}
}

// watch returns true once the process has ended, and false if the agent stops first.
func (c *Child) watch(p *process) bool {
	go p.keepMirrored()
	p.supervised.Store(true)
	defer close(p.unwatched)
	defer p.supervised.Store(false)
	for {
		select {
		case <-p.gone:
			c.gate.hold(p)
			return true
		case <-p.timedOut:
			c.gate.hold(p)
			if c.answersPing(p) {
				c.gate.open(p)
			}
		case <-c.life.Done():
			return false
		}
	}
}

// answersPing distinguishes a slow call from a process that is stuck, and kills the latter.
func (c *Child) answersPing(p *process) bool {
	ctx, cancel := context.WithTimeout(c.life, c.config.HangTimeout)
	defer cancel()
	err := p.call(ctx, "ping", nil, nil, nil)
	if err != nil && c.life.Err() == nil {
		p.kill(fmt.Errorf("it hung for %s (PLUGIN_HANG_TIMEOUT_MS)", c.config.HangTimeout))
	}
	return err == nil
}

func (c *Child) restart() (*process, error) {
	p, _, err := c.launch(c.life)
	if err != nil {
		return nil, err
	}
	c.gate.hold(p)
	steps, first := c.stepsSoFar()
	defer p.replay(first)()
	for _, step := range steps {
		ctx, cancel := context.WithTimeout(c.life, c.config.StartTimeout)
		err := p.call(ctx, step.method, step.params, nil, nil)
		cancel()
		if err != nil {
			p.kill(err)
			return nil, fmt.Errorf("%s %s: %w", step.method, step.params.Plugin, err)
		}
	}
	c.added.dropOlderThan(c.life, p)
	return p, nil
}

// Condition is the state of a child at one moment.
type Condition struct {
	// Name labels the child's lines in the log.
	Name       string
	TypeScript bool
	// Plugins names those that its sources export.
	Plugins []string
	// Down is set from the end of a process until the next one is ready.
	Down     bool
	Restarts int
	// LastFailure is why the latest process ended or did not start. It may hold secrets.
	LastFailure error
}

// ServicesPlugin names the plugin that starts the services of a child that has several.
func (c Condition) ServicesPlugin() string { return c.Name + " services" }

// Condition never waits for the child.
func (c *Child) Condition() Condition {
	c.mu.Lock()
	condition := c.condition
	c.mu.Unlock()
	condition.Name, condition.TypeScript = c.config.Name, c.config.Origin == ""
	for _, plugin := range c.loaded.Plugins {
		condition.Plugins = append(condition.Plugins, plugin.Name)
	}
	return condition
}

func (c *Child) noteFailure(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.condition.Down, c.condition.LastFailure = true, cause
}

func (c *Child) noteRestart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.condition.Down = false
	c.condition.Restarts++
}
