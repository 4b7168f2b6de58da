package connector

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
)

// noToken counts as [errors.ErrUnsupported], by which a test says that it does not apply.
type noToken struct{ platform, setting string }

func (e noToken) Error() string {
	return fmt.Sprintf("the agent stays off %s until it has a token; run elizago env set %s", e.platform, e.setting)
}

func (noToken) Unwrap() error { return errors.ErrUnsupported }

func (s Spec) open(rt elizago.Runtime) (_ Platform, owners []string, err error) {
	token := strings.TrimSpace(rt.Setting(s.Token.Name).String())
	if token == "" {
		return nil, nil, noToken{s.Name, s.Token.Name}
	}
	if owners, err = IDs(rt.Setting(s.Owners.Name)); err != nil {
		return nil, nil, err
	}
	platform, err := s.Open(rt, token)
	return platform, owners, err
}

// checkToken starts no bot, and takes no update from one that runs.
func (s Spec) checkToken(ctx context.Context, rt elizago.Runtime) error {
	platform, _, err := s.open(rt)
	if err != nil {
		return err
	}
	if err = platform.Identify(ctx); err != nil && !errors.Is(err, s.BadToken) {
		return fmt.Errorf("asking %s about the token: %w; check the network, and HTTPS_PROXY if you need one", s.Name, err)
	}
	return err
}
