// Package connector makes a plugin out of a client for a chat platform. The client
// listens and posts. This package does the rest: each message is answered once and in
// order, replies are split and outlast outages and restarts, and owners decide approvals.
//
// Fill in a [Spec], and test it with package connectortest. docs/connector-kit.md is the guide.
package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
)

// ErrBadToken is what a [Platform] returns, wrapped, when its token is refused. At the start, that stops the agent.
var ErrBadToken = errors.New("the platform does not know the token")

// Platform is one bot's client for a chat service. Its methods are called concurrently.
// It may also be a [Typist] and a [ButtonRemover].
type Platform interface {
	// Identify asks whose token this is, and changes nothing on the platform. It has five seconds.
	Identify(ctx context.Context) error
	// Listen hands what people send to the inbox, until ctx ends. If it returns sooner it is called
	// again after a pause, unless the error is [ErrBadToken] or [errors.ErrUnsupported].
	Listen(ctx context.Context, inbox *Inbox) error
	// Post returns the platform's id for the post. An error is final, so it must outlast
	// rate limits and outages itself, as with a [Retrier].
	Post(ctx context.Context, room elizago.Room, post Post) (id string, err error)
}

// Typist is a [Platform] that can show that the bot is at work.
type Typist interface {
	// ShowTyping has five seconds. It is called every [Spec.TypingInterval] while the agent answers.
	ShowTyping(ctx context.Context, room elizago.Room) error
}

// ButtonRemover is a [Platform] that can take a post's buttons away once its request is settled.
type ButtonRemover interface {
	RemoveButtons(ctx context.Context, room elizago.Room, postID string) error
}

// Spec describes a platform. Name, Token, MaxText and Open are required.
type Spec struct {
	// Name is the platform's own spelling. In lower case it is the plugin's name and the rooms' source.
	Name string
	// Token holds the bot's secret. An agent without one stays off the platform, with a warning.
	Token elizago.Parameter
	// Owners holds the [IDs] of the people whom the operator trusts, and who so decide approvals.
	Owners elizago.Parameter
	// Parameters are the settings besides those two.
	Parameters []elizago.Parameter
	// MaxText is the length of the longest post, in UTF-16 code units. It is at least 100.
	MaxText int
	// TypingInterval is a little less than the time for which a sign of typing lasts. The default is four seconds.
	TypingInterval time.Duration
	// NumericIDs has Owners read with [NumericIDs].
	NumericIDs bool
	// BareIDs derives the ids of people and rooms without the platform's name, as ElizaOS's
	// plugins do. It is for keeping their data: two such platforms can mistake one person for another.
	BareIDs bool
	// Open checks the settings, and calls nobody.
	Open func(rt elizago.Runtime, token string) (Platform, error)
}

func (s Spec) source() string { return strings.ToLower(s.Name) }

// Plugin returns the plugin for the platform. An agent loads it only by name; for a
// setting to switch it on, add that to the result's [elizago.Loading].
func (s Spec) Plugin() elizago.Plugin {
	s.Token.Sensitive = true
	parameters := append([]elizago.Parameter{s.Token, s.Owners}, s.Parameters...)
	return elizago.Plugin{
		Name:        s.source(),
		Description: "Talks as a " + s.Name + " bot",
		Loading:     elizago.Loading{Kind: elizago.PluginConnector, LacksNPMServices: true},
		Parameters:  slices.DeleteFunc(parameters, func(p elizago.Parameter) bool { return p.Name == "" }),
		Services:    []elizago.Service{{Type: s.source(), Description: "The connection to " + s.Name, Singleton: true, Start: s.start}},
		Senders:     []elizago.Sender{{Source: s.source(), Send: s.send}},
		Providers:   []elizago.Provider{{Name: strings.ToUpper(s.Name), Description: "What a " + s.Name + " message replies to", Get: s.provide}},
		Events: []elizago.EventHandler{
			s.on(elizago.EventRunStarted, (*service).turnStarted),
			s.on(elizago.EventRunEnded, (*service).turnEnded),
		},
		Tests: []elizago.Test{{Name: "doctor: token", Run: s.checkToken}},
	}
}

// noToken counts as [errors.ErrUnsupported], by which a test says that it does not apply.
type noToken struct{ platform, setting string }

func (e noToken) Error() string {
	return fmt.Sprintf("the agent stays off %s until it has a token; run elizago env set %s", e.platform, e.setting)
}

func (noToken) Unwrap() error { return errors.ErrUnsupported }

func (s Spec) open(rt elizago.Runtime) (Platform, error) {
	if s.Name == "" || s.Token.Name == "" || s.Open == nil || s.MaxText < minText {
		return nil, fmt.Errorf("the Spec of %q needs a Name, a Token, an Open, and a MaxText of at least %d", s.Name, minText)
	}
	token := strings.TrimSpace(rt.Setting(s.Token.Name).String())
	if token == "" {
		return nil, noToken{s.Name, s.Token.Name}
	}
	if _, err := s.owners(rt); err != nil {
		return nil, err
	}
	return s.Open(rt, token)
}

func (s Spec) owners(rt elizago.Runtime) ([]string, error) {
	if s.NumericIDs {
		return NumericIDs(rt.Setting(s.Owners.Name))
	}
	return IDs(rt.Setting(s.Owners.Name)), nil
}

// checkToken starts no bot, and takes no update from one that runs.
func (s Spec) checkToken(ctx context.Context, rt elizago.Runtime) error {
	platform, err := s.open(rt)
	if err != nil {
		return err
	}
	err = briefly(ctx, platform.Identify)
	if err != nil && !errors.Is(err, ErrBadToken) {
		return fmt.Errorf("asking %s about the token: %w; check the network, and HTTPS_PROXY if you need one", s.Name, err)
	}
	return err
}

// briefly makes a call that is not worth waiting out an outage for.
func briefly(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return call(ctx)
}
