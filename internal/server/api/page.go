package api

import (
	"cmp"
	"math"
	"time"
)

// Page is the part of a route's input that chooses a page.
type Page struct {
	Limit  int `query:"limit"`
	Offset int `query:"offset"`
	// Number counts from 1, and is used where Offset is not.
	Number int `query:"page"`
}

// Bounds returns a limit of at most most, and an offset that it can be added to.
func (p Page) Bounds(standard, most int) (limit, offset int) {
	limit = min(cmp.Or(p.Limit, standard), most)
	const far = math.MaxInt32 / 2
	return limit, min(cmp.Or(p.Offset, min(max(p.Number-1, 0), far/limit)*limit), far)
}

// Extent is the part of a reply that places its page in the whole.
type Extent struct {
	Total   int  `json:"total"`
	HasMore bool `json:"hasMore"`
}

// Cut returns one page of items.
func Cut[T any](items []T, limit, offset int) ([]T, Extent) {
	total := len(items)
	return items[min(offset, total):min(offset+limit, total)], Extent{total, offset+limit < total}
}

// Period is the part of a route's input that bounds times, both inclusively. One that is not given is zero.
type Period struct {
	From time.Time `query:"from"`
	To   time.Time `query:"to"`
}
