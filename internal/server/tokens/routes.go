package tokens

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const (
	// prefix tells a person's token from the server's, and lets a scanner find one that has leaked.
	prefix = "elizago_pt_"

	day                          = 24 * time.Hour
	defaultLifetime, maxLifetime = day, 366 * day
	defaultPage, maxPage         = 100, 1000
)

// ID returns the id of an issued token. Anything else is taken to be an id already.
func ID(token string) string {
	if !IsIssued(token) {
		return token
	}
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:16])
}

type service struct {
	*api.Host
	gate *Gate
}

// Routes returns the group.
func Routes(host *api.Host, gate *Gate) api.Group {
	s := service{host, gate}
	return api.Group{Name: "tokens", Routes: []api.Route{
		api.Data("POST /api/tokens", "Issue a token with which one person can talk to one agent", s.issue).Answering(http.StatusCreated),
		api.Data("GET /api/tokens", "List the tokens that hold, without the tokens themselves", s.list),
		api.Data("DELETE /api/tokens/{token}", "Revoke a token, by its id", s.revoke),
		api.Data("DELETE /api/tokens", "Revoke all that a person has been issued so far, JWTs too", s.revokeAll),
	}}
}

type issueBody struct {
	AgentID  elizago.ID      `json:"agentId"`
	UserID   string          `json:"userId" jsonschema:"any text that stays the same for this person"`
	Lifetime json.RawMessage `json:"lifetime,omitempty" jsonschema:"seconds, or a text such as 15m, 12h or 30d; by default a day"`
}

// UnmarshalJSON refuses other fields, as a lifetime under another name would give a token that lasts too long.
func (b *issueBody) UnmarshalJSON(data []byte) error {
	type fields issueBody
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode((*fields)(b))
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return api.Invalid("%s; the fields are agentId, userId and lifetime", strings.TrimPrefix(err.Error(), "json: "))
	}
	return err
}

// Issued is a new token. It cannot be read again.
type Issued struct {
	Secret string `json:"token"`
	store.Token
}

func (s service) issue(ctx context.Context, in struct{ Body issueBody }) (Issued, error) {
	body := in.Body
	lifetime, err := parseLifetime(body.Lifetime)
	if err != nil {
		return Issued{}, err
	}
	if _, err := s.Admin(ctx, body.AgentID); err != nil {
		return Issued{}, err
	}
	if err := checkUserID(s.Host, body.UserID); err != nil {
		return Issued{}, api.Invalid("userId %v", err)
	}
	entity, err := s.Data.People().Note(ctx, body.UserID)
	if err != nil {
		return Issued{}, err
	}
	secret, now := prefix+rand.Text(), store.Now().UTC()
	token := store.Token{ID: ID(secret), AgentID: body.AgentID, UserID: body.UserID, EntityID: entity, CreatedAt: now, ExpiresAt: now.Add(lifetime)}
	return Issued{secret, token}, s.Data.Tokens().PutToken(ctx, token)
}

func parseLifetime(given json.RawMessage) (time.Duration, error) {
	text := strings.Trim(string(given), `"`)
	if text == "" || text == "null" {
		return defaultLifetime, nil
	}
	lifetime, err := time.ParseDuration(text)
	if err != nil {
		number, unit := text, time.Second
		if days, ok := strings.CutSuffix(text, "d"); ok {
			number, unit = days, day
		}
		count, _ := strconv.ParseFloat(number, 64) // What is no number gives 0.
		lifetime = time.Duration(min(count*float64(unit), float64(2*maxLifetime)))
	}
	if lifetime < time.Second || lifetime > maxLifetime {
		return 0, api.Invalid(`lifetime must be from 1 second to %d days: give seconds, or a text such as "15m", "12h" or "30d"`, maxLifetime/day)
	}
	return lifetime, nil
}

// checkUserID returns the rest of a sentence about a user id that is unfit.
func checkUserID(host *api.Host, userID string) error {
	if strings.TrimSpace(userID) == "" || len(userID) > people.MaxUserIDBytes {
		return fmt.Errorf("must be a text of 1 to %d bytes", people.MaxUserIDBytes)
	}
	if _, isAgent := host.Fleet.Agent(elizago.PersonID(userID)); isAgent {
		return errors.New("is the id of an agent; give the person one of their own")
	}
	return nil
}

type listInput struct {
	AgentID elizago.ID `query:"agentId"`
	UserID  string     `query:"userId"`
	api.Page
}

// List is a page of tokens.
type List struct {
	Tokens  []store.Token `json:"tokens"`
	HasMore bool          `json:"hasMore"`
}

func (s service) list(ctx context.Context, in listInput) (List, error) {
	limit, offset := in.Bounds(defaultPage, maxPage)
	query := store.TokenQuery{AgentID: in.AgentID, Limit: limit + 1, Offset: offset}
	if in.UserID != "" {
		query.EntityID = elizago.PersonID(in.UserID)
	}
	tokens, err := s.Data.Tokens().Tokens(ctx, query)
	return List{api.List(tokens[:min(limit, len(tokens))]), len(tokens) > limit}, err
}

// Revocation counts the issued tokens that held until now.
type Revocation struct {
	Revoked int `json:"revoked"`
}

type revokeInput struct {
	Token string `path:"token"`
}

func (s service) revoke(ctx context.Context, in revokeInput) (Revocation, error) {
	token, err := s.Data.Tokens().Token(ctx, ID(in.Token))
	if err == nil {
		err = s.Data.Tokens().DeleteToken(ctx, token.ID)
	}
	if err != nil {
		return Revocation{}, api.OrNotFound(err, "no token has this id; GET /api/tokens lists them")
	}
	s.gate.announce(ctx, token.EntityID)
	return Revocation{1}, nil
}

type revokeAllInput struct {
	UserID string `query:"userId"`
}

func (s service) revokeAll(ctx context.Context, in revokeAllInput) (Revocation, error) {
	if in.UserID == "" {
		return Revocation{}, api.Invalid("say whose tokens to revoke, with ?userId=")
	}
	count, err := s.gate.Revoke(ctx, elizago.PersonID(in.UserID))
	return Revocation{count}, err
}
