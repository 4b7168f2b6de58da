package child

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/wire"
)

// components holds the plugin's own, under ids that are the same in every run. It is safe for concurrent use.
type components struct {
	mu   sync.Mutex
	list []*component
}

// component is a plugin's value, and its description for the host.
type component struct {
	value     elizago.Component
	described wire.Component
	// service is set once a service's Start has returned.
	service atomic.Pointer[elizago.ServiceStatus]
}

// add gives a component an id that it will have again after a restart.
func (c *components) add(value elizago.Component) *component {
	c.mu.Lock()
	defer c.mu.Unlock()
	added := &component{value: value, described: wire.Describe(value)}
	d := &added.described
	for n := 0; d.ID == "" || slices.ContainsFunc(c.list, func(other *component) bool { return other.described.ID == d.ID }); n++ {
		d.ID = fmt.Sprintf("%s:%s%s%s%s:%d", d.Kind, d.Type, d.Name, d.Method, d.Path, n)
	}
	c.list = append(c.list, added)
	return added
}

func (c *components) all() []*component {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.list)
}

func (c *components) find(id string) elizago.Component {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, own := range c.list {
		if own.described.ID == id {
			return own.value
		}
	}
	return nil
}

func (c *components) forget(gone []*component) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = slices.DeleteFunc(c.list, func(own *component) bool { return slices.Contains(gone, own) })
}

func stopServices(ctx context.Context, among []*component) error {
	var errs []error
	for _, own := range slices.Backward(among) {
		if status := own.service.Swap(nil); status != nil && status.Value != nil {
			errs = append(errs, status.Value.Stop(ctx))
		}
	}
	return errors.Join(errs...)
}

func (rt *runtime) Add(ctx context.Context, values ...elizago.Component) (func(context.Context) error, error) {
	var (
		added   []*component
		removal wire.Remove
	)
	for _, value := range values {
		own := rt.own.add(value)
		added, removal.IDs = append(added, own), append(removal.IDs, own.described.ID)
	}
	remove := func(ctx context.Context) error {
		defer rt.own.forget(added)
		return errors.Join(stopServices(ctx, added), rt.call(ctx, "remove", removal, nil, nil))
	}
	if err := rt.register(ctx, added); err != nil {
		return nil, errors.Join(err, remove(context.WithoutCancel(ctx)))
	}
	return remove, nil
}

// register adds the other components first, as a service may use them while it starts.
func (rt *runtime) register(ctx context.Context, added []*component) error {
	var plain, services []wire.Component
	for _, own := range added {
		if own.described.Kind != wire.Service {
			plain = append(plain, own.described)
		}
	}
	if err := rt.call(ctx, "add", wire.Components{Plugin: rt.plugin.Name, Components: plain}, nil, nil); err != nil {
		return err
	}
	for _, own := range added {
		service, ok := own.value.(elizago.Service)
		if !ok {
			continue
		}
		status, described := elizago.ServiceStatus{Type: service.Type, Plugin: rt.plugin.Name}, own.described
		status.Value, status.Err = service.Start(ctx, rt)
		if status.Err != nil {
			if !service.Optional {
				return fmt.Errorf("service %s failed to start: %w", service.Type, status.Err)
			}
			status.Value, described.Error = nil, status.Err.Error()
		}
		own.service.Store(&status)
		services = append(services, described)
	}
	return rt.call(ctx, "add", wire.Components{Plugin: rt.plugin.Name, Components: services}, nil, nil)
}
