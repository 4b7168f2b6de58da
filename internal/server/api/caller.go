package api

import (
	"context"

	"github.com/elizago/elizago"
)

// TrustOf returns the trust of the messages that a request submits.
func TrustOf(context.Context) elizago.Trust { return elizago.TrustOperator }
