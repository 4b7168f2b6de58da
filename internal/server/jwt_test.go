package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/telemetry"
)

const (
	jwtSecret = "a-secret-of-more-than-thirty-two-bytes"
	someAgent = "5c3cb098-d52d-0b3f-a7e9-7b7fba960c4c"
)

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// bearer signs Ann's claims, with changes. A nil one takes the claim out.
func bearer(method jwt.SigningMethod, keyID string, key any, changes jwt.MapClaims) string {
	now := time.Now().Unix()
	claims := jwt.MapClaims{"sub": "auth0|ann", "iss": "https://login.example/", "aud": []string{"chat"}, "iat": now - 5, "exp": now + 600}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = keyID
	return "Authorization: Bearer " + must(token.SignedString(key))
}

func TestJWTsByAJWKSAddress(t *testing.T) {
	keys := map[string]*ecdsa.PrivateKey{"first": newKey(), "second": newKey()}
	var published atomic.Value
	published.Store("first")
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		id := published.Load().(string)
		point, encode := must(keys[id].PublicKey.Bytes()), base64.RawURLEncoding.EncodeToString
		fmt.Fprintf(w, `{"keys": [{"kty": "EC", "crv": "P-256", "use": "sig", "kid": %q, "x": %q, "y": %q}]}`, id, encode(point[1:33]), encode(point[33:]))
	}))
	t.Cleanup(provider.Close)
	f := start(t, settings.Environment{
		"AUTH_JWKS_URL": provider.URL, "AUTH_JWT_ISSUER": "https://login.example/", "AUTH_JWT_AUDIENCE": "chat", "AUTH_JWT_AGENTS": someAgent,
	}, nil)
	first := func(changes jwt.MapClaims) string {
		return bearer(jwt.SigningMethodES256, "first", keys["first"], changes)
	}
	want := func(name, line, header string, status int) {
		t.Helper()
		if got := f.call(line, header); got.status != status {
			t.Errorf("%s: %s gave %d %s, want %d", name, line, got.status, got.body, status)
		}
	}

	want("valid", "GET /v1/models", first(nil), 200)
	want("valid", "GET /api/agents", first(nil), 403)
	want("a number as the user", "GET /v1/models", first(jwt.MapClaims{"sub": 42}), 200)
	want("no JWT", "GET /api/agents", "Authorization: Bearer sk-anything", 200)
	for name, header := range map[string]string{
		"expired":             first(jwt.MapClaims{"exp": time.Now().Unix() - 60}),
		"never expiring":      first(jwt.MapClaims{"exp": nil}),
		"not yet valid":       first(jwt.MapClaims{"nbf": time.Now().Unix() + 60}),
		"issued in an hour":   first(jwt.MapClaims{"iat": time.Now().Unix() + 3600}),
		"of another issuer":   first(jwt.MapClaims{"iss": "https://other.example/"}),
		"for another app":     first(jwt.MapClaims{"aud": "mail"}),
		"for no app":          first(jwt.MapClaims{"aud": nil}),
		"of nobody":           first(jwt.MapClaims{"sub": nil}),
		"cut short":           first(nil)[:80],
		"under another key":   bearer(jwt.SigningMethodES256, "first", keys["second"], nil),
		"unsigned":            bearer(jwt.SigningMethodNone, "first", jwt.UnsafeAllowNoneSignatureType, nil),
		"the key as a secret": bearer(jwt.SigningMethodHS256, "first", must(keys["first"].PublicKey.Bytes()), nil),
	} {
		want(name, "GET /v1/models", header, 401)
	}

	want("revoking", "DELETE /api/tokens?userId=auth0%7Cann", "Accept: */*", 200)
	want("revoked", "GET /v1/models", first(nil), 401)
	want("revoked, and undated", "GET /v1/models", first(jwt.MapClaims{"iat": nil}), 401)
	want("issued since", "GET /v1/models", first(jwt.MapClaims{"iat": time.Now().Unix() + 2}), 200)

	published.Store("second")
	want("a new key", "GET /v1/models", bearer(jwt.SigningMethodES256, "second", keys["second"], jwt.MapClaims{"sub": "bob"}), 200)
}

func TestAPersonsRequestsHaveARate(t *testing.T) {
	f := start(t, settings.Environment{"AUTH_JWT_SECRET": jwtSecret, "AUTH_JWT_AGENTS": someAgent, "AUTH_JWT_USER_CLAIM": "email", "PERSON_REQUESTS_PER_MINUTE": "2"}, nil)
	for i, step := range []struct {
		email  string
		status int
	}{{"ann@example.com", 200}, {"ann@example.com", 200}, {"ann@example.com", 429}, {"bob@example.com", 200}} {
		if got := f.call("GET /v1/models", bearer(jwt.SigningMethodHS256, "", []byte(jwtSecret), jwt.MapClaims{"email": step.email})); got.status != step.status {
			t.Errorf("request %d gave %d %s", i, got.status, got.body)
		}
	}
}

func TestAMisspeltAgentIsNamedAsTheCause(t *testing.T) {
	f := start(t, settings.Environment{"AUTH_JWT_SECRET": jwtSecret, "AUTH_JWT_AGENTS": "Soll"}, nil)
	if got := f.call("GET /v1/models", bearer(jwt.SigningMethodHS256, "", []byte(jwtSecret), nil)); got.status != 403 || !strings.Contains(got.body, "AUTH_JWT_AGENTS") {
		t.Errorf("got %d %s", got.status, got.body)
	}
}

func TestUnsafeJWTSettingsAreRefused(t *testing.T) {
	t.Parallel()
	host := newHost(t, settings.Environment{})
	for fragment, env := range map[string]settings.Environment{
		"set one of":        {"AUTH_JWT_AGENTS": "Ada"},
		"AUTH_JWT_AGENTS":   {"AUTH_JWT_SECRET": jwtSecret},
		"at least 32 bytes": {"AUTH_JWT_SECRET": "short", "AUTH_JWT_AGENTS": "Ada"},
		"AUTH_JWT_AUDIENCE": {"AUTH_JWKS_URL": "https://login.example/keys", "AUTH_JWT_ISSUER": "login", "AUTH_JWT_AGENTS": "Ada"},
		"an https address":  {"AUTH_JWKS_URL": "http://login.example/keys", "AUTH_JWT_ISSUER": "login", "AUTH_JWT_AUDIENCE": "*", "AUTH_JWT_AGENTS": "Ada"},
	} {
		host.Env = env
		if _, err := New(t.Context(), host, &net.TCPAddr{}, must(telemetry.New(nil, "test", host.Logger))); err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("%v gave %v, want %q", env, err, fragment)
		}
	}
}
