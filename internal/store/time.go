package store

import "time"

// Now is the time, to the millisecond that stores keep.
func Now() time.Time { return time.Now().Truncate(time.Millisecond) }
