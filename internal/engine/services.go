package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
)

type serviceState struct {
	value elizago.Stopper
	err   error
}

func (r *registry) startServices(ctx context.Context, entries []*entry) error {
	a := r.agent
	for _, e := range entries {
		service, ok := e.component.(elizago.Service)
		if !ok || service.Singleton && !a.scheduler.Leads() || e.started.Swap(true) {
			continue
		}
		value, err := r.startService(a.asPlugin(ctx, e.plugin), service)
		if err != nil {
			err = a.redactor.Error(fmt.Errorf("service %s failed to start: %w", service.Type, err))
			if !service.Optional {
				return err
			}
			guard.Warn(a.logger, "service", service.Type, err)
		}
		e.service.Store(&serviceState{value, err})
	}
	return nil
}

func (r *registry) startService(ctx context.Context, service elizago.Service) (elizago.Stopper, error) {
	var (
		mu      sync.Mutex
		started elizago.Stopper
		late    bool
	)
	err := guard.Do(ctx, r.agent.limits.startup, func(ctx context.Context) error {
		value, err := service.Start(ctx, r.agent)
		if err != nil || value == nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if late { // Nobody else will ever stop it.
			return value.Stop(context.WithoutCancel(ctx))
		}
		started = value
		return nil
	})
	mu.Lock()
	defer mu.Unlock()
	late = true
	if started != nil {
		return started, nil
	}
	return nil, err
}

// stopServices stops each service once, in reverse order, whatever the others do.
func (r *registry) stopServices(ctx context.Context, entries []*entry) error {
	a := r.agent
	var errs []error
	for _, e := range slices.Backward(entries) {
		if state := e.service.Swap(nil); state != nil && state.value != nil {
			if err := guard.Do(a.asPlugin(ctx, e.plugin), a.limits.startup, state.value.Stop); err != nil {
				errs = append(errs, fmt.Errorf("stopping service %s: %w", e.component.(elizago.Service).Type, err))
			}
		}
	}
	return a.redactor.Error(errors.Join(errs...))
}

// Services implements [elizago.Runtime].
func (a *Agent) Services() []elizago.ServiceStatus {
	var services []elizago.ServiceStatus
	for _, e := range a.registry.snapshot().entries {
		if state := e.service.Load(); state != nil {
			services = append(services, elizago.ServiceStatus{
				Type: e.component.(elizago.Service).Type, Plugin: e.plugin.Name, Value: state.value, Err: state.err,
			})
		}
	}
	return services
}
