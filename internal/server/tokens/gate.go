// Package tokens lets people in: by a token that the operator has issued, or by a JWT of the operator's identity provider.
package tokens

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/server/api"
)

// maxVisits is how many requests and sockets one person may have open on a node.
const maxVisits = 64

var (
	errInvalid = api.Unauthorized("the token has expired or been revoked, or never existed; get a new one")
	errCrowded = api.Errorf(http.StatusTooManyRequests, "RATE_LIMIT_EXCEEDED", "you have %d requests and sockets open; wait for one to end", maxVisits)
)

// revoked tells the other nodes whose visits to check again.
const revoked cluster.Topic[elizago.ID] = "tokens revoked"

// Gate checks people's tokens, and ends what was opened with one that is revoked. It is safe for concurrent use.
type Gate struct {
	host *api.Host
	// provider is nil unless JWTs are taken.
	provider *provider
	meters   meters

	mu     sync.Mutex
	visits map[elizago.ID]map[*Visit]bool
}

// NewGate reads the settings of the identity provider, if there is one. Its keys are kept fresh until ctx ends.
func NewGate(ctx context.Context, host *api.Host, limits Limits) (*Gate, error) {
	provider, err := newProvider(ctx, host)
	g := &Gate{host: host, provider: provider, meters: newMeters(limits), visits: map[elizago.ID]map[*Visit]bool{}}
	revoked.Subscribe(host.Data.Cluster(), func(person elizago.ID) { g.review(ctx, person) })
	cluster.Resync.Subscribe(host.Data.Cluster(), func(struct{}) { go g.review(ctx, "") })
	return g, err
}

// Find returns the person's token in a request's headers, or among other credentials, or "" if there is none.
// It need not be valid: a request with one is never the operator's.
func (g *Gate) Find(header http.Header, others ...string) string {
	for _, given := range append(others, api.Bearer(header), header.Get("X-Api-Key")) {
		if (IsIssued(given) || g.provider != nil && isJWT(given)) && !g.host.IsToken(given) {
			return given
		}
	}
	return ""
}

// IsIssued reports whether a credential has the form of a token that the operator issues.
func IsIssued(credential string) bool { return strings.HasPrefix(credential, prefix) }

// Visit is a request or a socket that a person's token has opened.
type Visit struct {
	grant
	gate *Gate
	// Context has the person. It ends with its parent, or with an [api.Error] as its cause when the token is revoked.
	Context context.Context
	end     context.CancelCauseFunc
}

// grant is what a valid token says.
type grant struct {
	person *api.Person
	// id is that of an issued token, and empty for a JWT.
	id                  string
	issuedAt, expiresAt time.Time
}

// Enter checks a token, and counts a request. Call [Visit.Leave] when the request or the socket has ended.
func (g *Gate) Enter(ctx context.Context, token string) (*Visit, error) {
	if !g.host.Data.Cluster().Available() {
		return nil, cluster.ErrUnavailable
	}
	granted, err := g.read(ctx, token)
	if err != nil {
		return nil, err
	}
	v := &Visit{grant: granted, gate: g}
	v.Context, v.end = context.WithCancelCause(api.WithPerson(ctx, granted.person))
	// Only once the visit is listed is no revocation missed.
	if err = cmp.Or(v.Count(0), g.list(v)); err == nil {
		err = g.confirm(ctx, granted)
	}
	if err == nil { // They may be new, or have been forgotten by retention.
		_, err = g.host.Data.People().Note(ctx, granted.person.UserID)
	}
	if err != nil {
		v.Leave()
		return nil, err
	}
	return v, nil
}

func (g *Gate) read(ctx context.Context, token string) (grant, error) {
	if !IsIssued(token) {
		return g.provider.verify(token)
	}
	stored, err := g.host.Data.Tokens().Token(ctx, ID(token))
	if errors.Is(err, elizago.ErrNotFound) || err == nil && !time.Now().Before(stored.ExpiresAt) {
		err = errInvalid
	}
	person := &api.Person{ID: stored.EntityID, UserID: stored.UserID, Agents: []elizago.ID{stored.AgentID}}
	return grant{person, stored.ID, stored.CreatedAt, stored.ExpiresAt}, err
}

// confirm fails if a grant has been revoked.
func (g *Gate) confirm(ctx context.Context, granted grant) error {
	tokens := g.host.Data.Tokens()
	if granted.id != "" {
		_, err := tokens.Token(ctx, granted.id)
		if errors.Is(err, elizago.ErrNotFound) {
			return errInvalid
		}
		return err
	}
	at, err := tokens.TokensRevokedAt(ctx, granted.person.ID)
	if err == nil && !at.IsZero() && !granted.issuedAt.After(at) {
		return errInvalid
	}
	return err
}

func (g *Gate) list(v *Visit) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch id := v.person.ID; len(g.visits[id]) {
	case maxVisits:
		return errCrowded
	case 0:
		g.visits[id] = map[*Visit]bool{v: true}
	default:
		g.visits[id][v] = true
	}
	return nil
}

// Leave ends a visit.
func (v *Visit) Leave() {
	v.end(nil)
	g, id := v.gate, v.person.ID
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.visits[id], v)
	if len(g.visits[id]) == 0 {
		delete(g.visits, id)
	}
}

// EndAtExpiry is for a visit that would otherwise last for ever, as a socket's would.
func (v *Visit) EndAtExpiry() {
	timer := time.AfterFunc(time.Until(v.expiresAt), func() { v.end(errInvalid) })
	context.AfterFunc(v.Context, func() { timer.Stop() })
}

// review ends the visits of a person, or of all for none, whose tokens are not known to hold.
func (g *Gate) review(ctx context.Context, person elizago.ID) {
	var open []*Visit
	g.mu.Lock()
	for id, visits := range g.visits {
		if person == "" || id == person {
			open = slices.AppendSeq(open, maps.Keys(visits))
		}
	}
	g.mu.Unlock()
	for _, v := range open {
		if err := g.confirm(ctx, v.grant); err != nil {
			v.end(api.Explain(err))
		}
	}
}

// announce returns once every node has ended what a person's revoked tokens had opened.
func (g *Gate) announce(ctx context.Context, person elizago.ID) {
	ctx = context.WithoutCancel(ctx)
	g.review(ctx, person)
	revoked.BroadcastAndWait(ctx, g.host.Data.Cluster(), person)
}

// Revoke revokes all that a person has been issued so far, JWTs too. It returns the number of the issued tokens.
func (g *Gate) Revoke(ctx context.Context, person elizago.ID) (int, error) {
	count, err := g.host.Data.Tokens().RevokeTokens(ctx, person)
	if err == nil {
		g.announce(ctx, person)
	}
	return count, err
}
