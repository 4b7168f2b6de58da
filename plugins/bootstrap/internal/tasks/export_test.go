package tasks

import (
	"time"

	"github.com/elizago/elizago"
)

// Suspend does to the service what a machine's sleep does: the time of day moves on, and timers do not.
func Suspend(rt elizago.Runtime, d time.Duration) error {
	s, err := elizago.ServiceOf[*service](rt)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, appointment := range s.agenda.byTime {
		appointment.at = appointment.at.Add(-d)
	}
	return nil
}
