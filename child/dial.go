package child

import (
	"context"
	"net"
	"os"

	"github.com/elizago/elizago/internal/platform/fetch"
)

func (rt *runtime) DialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	policy, err := fetch.ParsePolicy(os.Getenv(fetch.Setting))
	if err != nil {
		return nil, err
	}
	return policy.Dial(ctx, network, address)
}
