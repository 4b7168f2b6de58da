// Package sessions serves conversations between one user and one agent, which
// last for a limited time.
package sessions

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store"
)

var errNoSession = api.Errorf(http.StatusNotFound, "SESSION_NOT_FOUND", "no session has this id; create one with POST /api/messaging/sessions")

// dailySessions is how many a person may open, as each leaves a channel behind.
const dailySessions = 1000

type service struct {
	*api.Host
	hub *hub.Hub
	// sweep forgets long-expired sessions now and then. Their messages stay.
	sweep  rate.Sometimes
	opened *api.Rate[elizago.ID]
}

// Routes returns the group.
func Routes(host *api.Host, channels *hub.Hub) api.Group {
	s := &service{Host: host, hub: channels, sweep: rate.Sometimes{Interval: time.Hour}, opened: api.NewRate[elizago.ID](dailySessions, 24*time.Hour)}
	const all, one = "/api/messaging/sessions", "/api/messaging/sessions/{session}"
	return api.Group{Name: "sessions", Routes: []api.Route{
		api.Bare("POST "+all, "Open a session", s.create).Answering(http.StatusCreated).ForPeople(),
		api.Bare("GET "+all, "List the sessions that have not expired", s.list).ForPeople(),
		api.Bare("GET "+all+"/health", "Count the sessions", s.health),
		api.Bare("GET "+one, "Read a session", s.get).ForPeople(),
		api.Bare("DELETE "+one, "End a session, and keep its messages", s.delete).ForPeople(),
		api.Bare("POST "+one+"/renew", "Extend a session", s.renew).ForPeople(),
		api.Bare("POST "+one+"/heartbeat", "Note that a session is in use", s.heartbeat).ForPeople(),
		api.Bare("PATCH "+one+"/timeout", "Change when a session expires", s.changeTimeout).ForPeople(),
		api.Raw[messageReply]("POST "+one+"/messages", "Send a message", s.postMessage).Answering(http.StatusCreated).Sending(api.EventStream).ForPeople(),
		api.Bare("GET "+one+"/messages", "Read the history, newest first", s.listMessages).ForPeople(),
	}}
}

// anySession is the input of a route that takes a session even if it has expired.
type anySession struct {
	ID      string `path:"session"`
	session store.Session
}

func (in *anySession) Resolve(ctx context.Context, h *api.Host) (err error) {
	in.session, err = h.Data.Session(ctx, elizago.ID(in.ID))
	if errors.Is(err, elizago.ErrNotFound) || err == nil && !api.PersonOf(ctx).OwnsSession(in.session) {
		return errNoSession
	}
	return err
}

type inSession struct{ anySession }

func (in *inSession) Resolve(ctx context.Context, h *api.Host) error {
	if err := in.anySession.Resolve(ctx, h); err != nil || !expired(in.session) {
		return err
	}
	return api.Errorf(http.StatusGone, "SESSION_EXPIRED", "the session has expired; create a new one")
}

type sessionInfo struct {
	SessionID        elizago.ID    `json:"sessionId"`
	ChannelID        elizago.ID    `json:"channelId"`
	AgentID          elizago.ID    `json:"agentId"`
	UserID           elizago.ID    `json:"userId"`
	CreatedAt        api.Time      `json:"createdAt"`
	LastActivity     api.Time      `json:"lastActivity"`
	ExpiresAt        api.Time      `json:"expiresAt"`
	Metadata         api.Object    `json:"metadata"`
	TimeoutConfig    timeoutConfig `json:"timeoutConfig"`
	RenewalCount     int           `json:"renewalCount"`
	TimeRemaining    int64         `json:"timeRemaining"`
	IsNearExpiration bool          `json:"isNearExpiration"`
}

func describe(session store.Session) sessionInfo {
	return sessionInfo{
		SessionID: session.ID, ChannelID: session.RoomID, AgentID: session.AgentID, UserID: session.UserID,
		CreatedAt: api.Time(session.CreatedAt), LastActivity: api.Time(session.LastActivity), ExpiresAt: api.Time(session.ExpiresAt),
		Metadata: api.Fields(session.Metadata), TimeoutConfig: timeoutsOf(session), RenewalCount: session.Renewals,
		TimeRemaining: max(time.Until(session.ExpiresAt), 0).Milliseconds(), IsNearExpiration: nearExpiry(session),
	}
}

type createInput struct {
	Body struct {
		AgentID       elizago.ID    `json:"agentId,omitempty" jsonschema:"required, unless a person's token is for one agent"`
		UserID        string        `json:"userId,omitempty" jsonschema:"required, unless a person's token says it"`
		Metadata      api.Metadata  `json:"metadata,omitempty" jsonschema:"timezone, an IANA name such as Europe/Oslo, gives the user's local time; a bad one is ignored"`
		TimeoutConfig timeoutChange `json:"timeoutConfig,omitzero"`
	}
}

func (s *service) create(ctx context.Context, in createInput) (sessionInfo, error) {
	body, now := in.Body, time.Now()
	agentID, userID, err := s.parties(ctx, body.AgentID, body.UserID)
	if err != nil {
		return sessionInfo{}, err
	}
	agent, err := s.agent(agentID)
	if err != nil {
		return sessionInfo{}, err
	}
	if api.PersonOf(ctx) != nil {
		if a := s.opened.Take(userID, 1, now); a.Left < 0 {
			return sessionInfo{}, a.Refusal("you may open %d sessions a day", dailySessions)
		}
	}
	session := store.Session{
		ID: elizago.NewID(), AgentID: agentID, UserID: userID, RoomID: elizago.NewID(),
		Metadata: body.Metadata, CreatedAt: now, LastActivity: now,
	}
	body.TimeoutConfig.over(defaultTimeouts).applyTo(&session)

	channel, err := s.hub.EnsureChannel(ctx, store.Channel{
		ID: session.RoomID, Type: elizago.RoomDM, SourceType: "session", Session: session.ID, SessionAgent: session.AgentID,
		Participants: []elizago.ID{session.UserID, session.AgentID},
		Metadata:     api.Object{"sessionId": session.ID, "agentId": session.AgentID, "userId": session.UserID},
	})
	if err != nil {
		return sessionInfo{}, err
	}
	user := elizago.Entity{ID: session.UserID, Names: hub.Names(body.Metadata), Metadata: api.WithZone(body.Metadata["timezone"], body.Metadata["timeZone"])}
	if err := hub.Join(ctx, agent, channel, user); err != nil {
		return sessionInfo{}, err
	}
	s.sweep.Do(func() {
		if err := s.Data.DeleteExpiredSessions(ctx, now.Add(-keepExpired)); err != nil {
			s.Logger.Warn("expired sessions could not be deleted", "error", err)
		}
	})
	return describe(session), s.Data.PutSession(ctx, session)
}

// parties returns the agent and the user of a new session.
func (s *service) parties(ctx context.Context, agent elizago.ID, userID string) (_, user elizago.ID, err error) {
	person := api.PersonOf(ctx)
	if agent == "" && person != nil && len(person.Agents) == 1 {
		agent = person.Agents[0]
	}
	switch user, err = s.Speaker(ctx, "userId", userID); {
	case err != nil:
	case agent == "":
		err = api.Invalid("agentId is required")
	case user == "":
		err = api.Invalid("userId is required")
	case user == agent:
		err = hub.ErrOwnID
	case !person.MayUse(agent):
		err = api.ErrOtherAgent
	}
	return agent, user, err
}

func (s *service) agent(id elizago.ID) (*engine.Agent, error) {
	agent, err := s.Agent(id)
	if failure := api.Explain(err); failure.Status == http.StatusNotFound {
		err = api.Errorf(failure.Status, "AGENT_NOT_FOUND", "%s", failure.Message)
	}
	return agent, err
}

func (s *service) get(_ context.Context, in inSession) (sessionInfo, error) {
	return describe(in.session), nil
}

func (s *service) delete(ctx context.Context, in anySession) (api.Confirmation, error) {
	return api.Confirm("Session " + in.ID + " deleted"), s.Data.DeleteSession(ctx, in.session.ID)
}

type sessionList struct {
	Sessions []sessionInfo `json:"sessions"`
	Total    int           `json:"total"`
	Stats    struct {
		Total   int `json:"totalSessions"`
		Active  int `json:"activeSessions"`
		Expired int `json:"expiredSessions"`
	} `json:"stats"`
}

func (s *service) list(ctx context.Context, _ api.None) (sessionList, error) {
	sessions, err := s.callersSessions(ctx)
	list := sessionList{Sessions: []sessionInfo{}}
	for _, session := range sessions {
		if !expired(session) {
			list.Sessions = append(list.Sessions, describe(session))
		}
	}
	list.Total = len(list.Sessions)
	list.Stats.Total, list.Stats.Active, list.Stats.Expired = len(sessions), list.Total, len(sessions)-list.Total
	return list, err
}

func (s *service) callersSessions(ctx context.Context) ([]store.Session, error) {
	person := api.PersonOf(ctx)
	if person == nil {
		return s.Data.Sessions(ctx)
	}
	sessions, err := s.Data.SessionsOf(ctx, person.ID)
	return slices.DeleteFunc(sessions, func(session store.Session) bool { return !person.OwnsSession(session) }), err
}

type sessionsHealth struct {
	Status       string   `json:"status"`
	Active       int      `json:"activeSessions"`
	ExpiringSoon int      `json:"expiringSoon"`
	Timestamp    api.Time `json:"timestamp"`
	Uptime       float64  `json:"uptime"`
}

func (s *service) health(ctx context.Context, none api.None) (sessionsHealth, error) {
	list, err := s.list(ctx, none)
	health := sessionsHealth{Status: "healthy", Active: list.Total, Timestamp: api.Time(time.Now()), Uptime: time.Since(s.Started).Seconds()}
	for _, session := range list.Sessions {
		if session.IsNearExpiration {
			health.ExpiringSoon++
		}
	}
	return health, err
}
