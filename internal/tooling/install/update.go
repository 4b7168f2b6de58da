package install

import (
	"context"
	"fmt"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
)

// Update moves plugins, or all of them, to the newest of what they follow: all of them, or none.
func (p Project) Update(ctx context.Context, names []string, options Options) error {
	return p.transact(ctx, func(c *change) error {
		plugins := c.locked.Plugins
		if len(names) > 0 {
			plugins = nil
		} else if len(plugins) == 0 {
			c.pass("No plugin is installed here")
		}
		for _, name := range names {
			plugin, err := c.findInstalled(c.locked, name)
			if err != nil {
				return err
			}
			plugins = append(plugins, plugin)
		}
		for _, old := range plugins {
			if err := c.update(ctx, old, options); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *change) update(ctx context.Context, old manifest.Pin, options Options) error {
	d, err := c.obtain(ctx, reference{Origin: old.Origin, name: old.Name})
	if err != nil {
		return err
	}
	if d.Checksum == old.Checksum && d.Revision == old.Revision && options == (Options{}) {
		if old.Follows == "" {
			c.pass("%s is up to date", label(old))
		} else {
			c.pass("%s is up to date with %s", label(old), old.Follows)
		}
		return c.restore(ctx, old)
	}
	options.Scripts = options.Scripts || old.Scripts
	d, err = c.install(ctx, d, options)
	if err != nil {
		return err
	}
	if d.Version == old.Version {
		c.pass("Updated %s", label(old))
	} else {
		c.pass("Updated %s to %s", label(old), d.Version)
	}
	return nil
}

// Restore installs what the lock pins, as after a fresh clone.
func (p Project) Restore(ctx context.Context) error {
	return p.transact(ctx, func(c *change) error {
		for _, plugin := range c.locked.Plugins {
			if err := c.restore(ctx, plugin); err != nil {
				return err
			}
		}
		if len(c.drafts) == 0 {
			c.pass("Nothing in %s is missing", manifest.LockName)
		}
		return nil
	})
}

func (c *change) restore(ctx context.Context, pinned manifest.Pin) error {
	if disk.Exists(c.runnable(c.drafted(pinned))) {
		return nil
	}
	d, err := c.obtain(ctx, reference{Origin: pinned.Origin, name: pinned.Name, revision: pinned.Revision})
	if err != nil {
		return err
	} else if d.Checksum != pinned.Checksum {
		return mismatch(pinned, d)
	}
	d.Pin = pinned
	if err := c.build(ctx, d); err != nil {
		return fmt.Errorf("%s: %w", label(pinned), err)
	}
	d.Pin = pinned // Its home is named after this.
	c.drafts = append(c.drafts, d)
	c.pass("Installed %s", label(pinned))
	return nil
}
