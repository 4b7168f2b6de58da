package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/tooling/registry"
)

// Remove takes plugins out of the chosen characters, and uninstalls those that no other lists.
func (p Project) Remove(ctx context.Context, names []string) error {
	return p.transact(ctx, func(c *change) error {
		for _, name := range names {
			if err := c.remove(name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *change) remove(text string) error {
	plugin, err := c.findInstalled(c.locked, text)
	installed, name := err == nil, plugin.Name
	if errors.Is(err, registry.ErrNotListed) {
		name, err = c.findListed(text)
	}
	if err != nil {
		return err
	}
	for i, file := range c.Chosen {
		if lists(c.agents[i], name) {
			c.edits = append(c.edits, edit{file, name, unlist})
			c.pass("%s no longer lists %s", file, name)
		}
	}
	if !installed {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(c.Characters), func(file string) bool {
		return slices.ContainsFunc(c.Chosen, func(chosen string) bool { return c.path(chosen) == c.path(file) })
	})
	characters, err := c.load(others)
	for i, other := range characters {
		if lists(other, name) {
			c.warn("%s stays installed, as %s lists it", name, others[i])
			return nil
		}
	}
	c.locked.Remove(name)
	c.relock = true
	c.pass("Removed %s", label(plugin))
	return err
}

// findListed finds a plugin that a character has from elsewhere: built in, in node_modules or by path.
func (c *change) findListed(text string) (string, error) {
	var listed []string
	for _, agent := range c.agents {
		if lists(agent, text) {
			return text, nil
		}
		listed = append(listed, agent.Plugins...)
	}
	name, err := registry.Match(slices.Compact(slices.Sorted(slices.Values(listed))), func(name string) string { return name }, text)
	if errors.Is(err, registry.ErrNotListed) {
		return "", fmt.Errorf("%s is neither installed nor listed in a character; elizago plugins list shows what is", text)
	}
	return name, err
}

func unlist(file []byte, name string) ([]byte, error) {
	file, err := character.RemovePlugin(file, name)
	if err != nil {
		return nil, err
	}
	if c, _, _ := character.Parse(file); lists(c, name) { // It parsed before the edit.
		return nil, fmt.Errorf("%s comes from its clients or modelProvider; take it out there", name)
	}
	return file, nil
}
