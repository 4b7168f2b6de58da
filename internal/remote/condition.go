package remote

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
