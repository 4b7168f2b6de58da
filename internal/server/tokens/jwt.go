package tokens

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

const (
	// minSecretBytes is what RFC 7518 asks of a key for HS256.
	minSecretBytes = 32
	clockSkew      = 30 * time.Second
	// A key that is not known has the JWKS fetched again, but no more often than refetchPause.
	refetchPause = 3 * time.Second
	fetchTimeout = 3 * refetchPause
	// anyAudience is for a provider whose tokens name none.
	anyAudience = "*"
)

// provider verifies the JWTs of the operator's identity provider.
type provider struct {
	host   *api.Host
	parser *jwt.Parser
	key    jwt.Keyfunc
	// userClaim has the user id.
	userClaim string
	// agents are names or ids.
	agents []string
}

// newProvider returns nil if the settings name none.
func newProvider(ctx context.Context, host *api.Host) (*provider, error) {
	env := host.Env
	secret, address, issuer, audience := env["AUTH_JWT_SECRET"], env["AUTH_JWKS_URL"], env["AUTH_JWT_ISSUER"], env["AUTH_JWT_AUDIENCE"]
	p := &provider{host: host, userClaim: cmp.Or(env["AUTH_JWT_USER_CLAIM"], "sub"), agents: commaList(env["AUTH_JWT_AGENTS"])}
	methods := []string{"HS256", "HS384", "HS512"}
	switch {
	case secret+address+issuer+audience+env["AUTH_JWT_AGENTS"] == "":
		return nil, nil
	case (secret == "") == (address == ""):
		return nil, errors.New("to take JWTs, set one of AUTH_JWKS_URL and AUTH_JWT_SECRET")
	case len(p.agents) == 0:
		return nil, errors.New("set AUTH_JWT_AGENTS to the names or ids of the agents that people with a JWT may talk to")
	case secret != "" && len(secret) < minSecretBytes:
		return nil, fmt.Errorf("AUTH_JWT_SECRET could be guessed from a token; it needs at least %d bytes", minSecretBytes)
	case secret != "":
		p.key = func(*jwt.Token) (any, error) { return []byte(secret), nil }
	case issuer == "" || audience == "":
		return nil, errors.New("a provider's keys may sign for other apps too; set AUTH_JWT_ISSUER and AUTH_JWT_AUDIENCE to the iss and aud of yours")
	default:
		keys, err := fetchKeys(ctx, host, address)
		if err != nil {
			return nil, err
		}
		p.key, methods = keys.Keyfunc, []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
	}
	options := []jwt.ParserOption{jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithLeeway(clockSkew), jwt.WithIssuer(issuer), jwt.WithJSONNumber()}
	if audience != "" && audience != anyAudience {
		options = append(options, jwt.WithAudience(commaList(audience)...))
	}
	p.parser = jwt.NewParser(options...)
	return p, nil
}

func commaList(text string) (entries []string) {
	for entry := range strings.SplitSeq(text, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// fetchKeys logs a provider that is down, as the agents can work meanwhile.
func fetchKeys(ctx context.Context, host *api.Host, address string) (keyfunc.Keyfunc, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && (parsed.Scheme != "http" || !api.IsLoopback(parsed.Hostname())) {
		return nil, fmt.Errorf("AUTH_JWKS_URL must be an https address, such as https://login.example/.well-known/jwks.json, and %q is none", address)
	}
	return keyfunc.NewDefaultOverrideCtx(ctx, []string{address}, keyfunc.Override{
		HTTPTimeout: fetchTimeout, RateLimitWaitMax: fetchTimeout, RefreshUnknownKID: rate.NewLimiter(rate.Every(refetchPause), 1),
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) {
				host.Logger.Warn("the identity provider's keys could not be fetched; check AUTH_JWKS_URL", "error", err)
			}
		},
	})
}

// isJWT goes by the form alone. The header is a JSON object, in base64.
func isJWT(credential string) bool {
	return strings.HasPrefix(credential, "ey") && strings.Contains(credential, ".")
}

func (p *provider) verify(token string) (grant, error) {
	claims := jwt.MapClaims{}
	if _, err := p.parser.ParseWithClaims(token, claims, p.key); errors.Is(err, jwt.ErrTokenUnverifiable) {
		return grant{}, api.Unauthorized("the JWT is refused: the identity provider has no such key, or is out of reach")
	} else if err != nil {
		return grant{}, api.Unauthorized("the JWT is refused: %.200s", err)
	}
	var userID string
	switch claim := claims[p.userClaim].(type) {
	case string:
		userID = claim
	case json.Number:
		userID = claim.String()
	}
	if err := checkUserID(p.host, userID); err != nil {
		return grant{}, api.Unauthorized("the JWT is refused: its claim %s %v", p.userClaim, err)
	}
	granted := grant{person: &api.Person{ID: elizago.PersonID(userID), UserID: userID, Agents: p.agentIDs()}}
	if len(granted.person.Agents) == 0 {
		return grant{}, api.Errorf(http.StatusForbidden, "FORBIDDEN", "the JWT is valid, but AUTH_JWT_AGENTS names no agent that runs; check the spelling")
	}
	expiry, _ := claims.GetExpirationTime() // The parser has checked both.
	granted.expiresAt = expiry.Add(clockSkew)
	if issued, _ := claims.GetIssuedAt(); issued != nil {
		granted.issuedAt = issued.Time
	}
	return granted, nil
}

// agentIDs leaves out a name that several running agents have, or none.
func (p *provider) agentIDs() (ids []elizago.ID) {
	for _, name := range p.agents {
		if id, err := elizago.ParseID(name); err == nil {
			ids = append(ids, id)
		} else if called := p.host.AgentsCalled(name); len(called) == 1 {
			ids = append(ids, called[0].AgentID())
		}
	}
	return ids
}
