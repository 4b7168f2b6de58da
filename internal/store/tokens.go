package store

import (
	"context"
	"time"

	"github.com/elizago/elizago"
)

// Tokens holds what is known of people's tokens. It never holds a token itself.
type Tokens interface {
	// PutToken also deletes those that have expired.
	PutToken(ctx context.Context, token Token) error
	Token(ctx context.Context, id string) (Token, error)
	// Tokens returns a page of those that have not expired, the last to expire first.
	Tokens(ctx context.Context, query TokenQuery) ([]Token, error)
	DeleteToken(ctx context.Context, id string) error

	// RevokeTokens deletes all of an entity's, returns how many there were, and notes the time.
	RevokeTokens(ctx context.Context, entity elizago.ID) (int, error)
	// TokensRevokedAt returns that time, or zero.
	TokensRevokedAt(ctx context.Context, entity elizago.ID) (time.Time, error)
}

// Token lets one person talk to one agent. Its JSON form is part of the data format.
type Token struct {
	// ID is a hash of the token.
	ID        string     `json:"id"`
	AgentID   elizago.ID `json:"agentId"`
	UserID    string     `json:"userId"`
	EntityID  elizago.ID `json:"entityId"`
	CreatedAt time.Time  `json:"createdAt"`
	ExpiresAt time.Time  `json:"expiresAt"`
}

// TokenQuery selects tokens. Zero fields match everything.
type TokenQuery struct {
	AgentID, EntityID elizago.ID
	Limit, Offset     int
}
