package store

import (
	"strconv"

	"github.com/elizago/elizago"
)

// TableJobs is where the common store has the API's jobs. Each has the id of its room.
const TableJobs elizago.Table = "jobs"

// TableUndelivered takes the messages that no client of /v1 has, such as a task's.
const TableUndelivered elizago.Table = "undelivered"

// ReplyID is derived, so that a run's reply keeps its id and is found again after a crash.
func ReplyID(agent, run elizago.ID, n int) elizago.ID {
	return elizago.ScopedID(agent, string(run)+"-reply-"+strconv.Itoa(n))
}

// ResultsID is derived, so that a turn's results are found, and deleted, with the message that they answer.
func ResultsID(agent, message elizago.ID) elizago.ID {
	return elizago.ScopedID(agent, string(message)+"-results")
}
