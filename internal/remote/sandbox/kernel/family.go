package kernel

import (
	"slices"
	"sync"
)

// Family knows a child and all that it has started, by their process groups. It is safe for concurrent use.
type Family struct {
	// Changed is told of all the groups whenever they change.
	Changed func(groups []int)

	mu     sync.Mutex
	groups []int
}

// Add counts a process group as the family's.
func (f *Family) Add(group int) {
	f.edit(func(groups []int) []int {
		if slices.Contains(groups, group) {
			return groups
		}
		return append(groups, group)
	})
}

// Groups lists the process groups.
func (f *Family) Groups() []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.groups)
}

func (f *Family) edit(change func(groups []int) []int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := len(f.groups)
	f.groups = change(f.groups)
	if len(f.groups) != before && f.Changed != nil {
		f.Changed(f.groups)
	}
}
