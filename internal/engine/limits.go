package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/rights"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Limits that are not settings. docs/configuration.md lists them all.
const (
	maxNesting      = 8
	maxReplies      = 1000
	maxCallsPerPlan = 64
	maxMessageBytes = 1 << 20
	maxFileBytes    = 16 << 20
	maxErrorBytes   = 16 << 10
	maxOpaqueBytes  = 256 << 10
	maxRecoveries   = 3
	deliveryGrace   = 5 * time.Second
)

// limits are the settings that the engine itself reads.
type limits struct {
	startup, provider, action, event, turn, recoveryAge time.Duration

	rounds, promptActions int
	roomQueue, agentQueue int

	personRate, personBurst, personTurns, personTokens int
	dailyTokens                                        int64
	retentionDays                                      int

	planner                    string
	alwaysRooms, alwaysSources []string
	silentUntilFollowed        bool

	models    models.Limits
	approvals approvals.Policy
	rights    rights.Policy
}

// readLimits reports every bad setting at once.
func readLimits(s *settings.Settings) (limits, error) {
	r := settings.Reader{Get: s.Get}
	l := limits{
		startup:     r.Millis("STARTUP_TIMEOUT_MS", 30*time.Second),
		provider:    r.Millis("PROVIDER_TIMEOUT_MS", 5*time.Second),
		action:      r.Millis("ACTION_TIMEOUT_MS", 2*time.Minute),
		event:       r.Millis("EVENT_TIMEOUT_MS", 5*time.Second),
		turn:        r.Millis("TURN_TIMEOUT_MS", 30*time.Minute),
		recoveryAge: r.Millis("RECOVERY_MAX_AGE_MS", time.Hour),

		rounds:        r.Count("MAX_MULTISTEP_ITERATIONS", 6),
		promptActions: r.Count("PROMPT_ACTION_LIMIT", 64),
		roomQueue:     r.Count("ROOM_QUEUE_LIMIT", 256),
		agentQueue:    r.Count("AGENT_QUEUE_LIMIT", 10_000),

		personRate:   r.AtLeast(0, "PERSON_MESSAGES_PER_MINUTE", 20),
		personBurst:  r.AtLeast(0, "PERSON_MESSAGE_BURST", 40),
		personTurns:  r.AtLeast(0, "PERSON_TURN_LIMIT", 2),
		personTokens: r.AtLeast(0, "PERSON_DAILY_TOKEN_LIMIT", 2_000_000),

		planner:             strings.ToLower(s.Get("PLANNER").String()),
		alwaysRooms:         list(s.Get("ALWAYS_RESPOND_CHANNELS")),
		alwaysSources:       append(list(s.Get("ALWAYS_RESPOND_SOURCES")), "client_chat"),
		silentUntilFollowed: s.Get("BOOTSTRAP_DEFLLMOFF").Bool(),

		models: models.Limits{
			Timeout:      r.Millis("MODEL_TIMEOUT_MS", 5*time.Minute),
			RetryDelay:   r.Millis("MODEL_RETRY_DELAY_MS", 500*time.Millisecond),
			Attempts:     r.Count("MODEL_ATTEMPTS", 3),
			PromptTokens: r.Count("PROMPT_TOKEN_BUDGET", 32_000),
			FixedDialect: s.Get("PLANNER").String() != "",
		},
	}
	if !slices.Contains([]string{"", "tools", "xml"}, l.planner) {
		r.Problems = append(r.Problems, fmt.Errorf("setting PLANNER must be tools or xml, not %q", l.planner))
	}
	if err := s.Get("DAILY_TOKEN_LIMIT").Decode(&l.dailyTokens); err != nil || l.dailyTokens < 0 {
		r.Problems = append(r.Problems, errors.New("setting DAILY_TOKEN_LIMIT must be a whole number, or 0 for no limit"))
	}
	actions := func(name string) rights.Patterns {
		patterns, err := rights.ParsePatterns(name, list(s.Get(name)))
		r.Problems = append(r.Problems, err)
		return patterns
	}
	persons := func(name string) rights.People {
		listed, err := rights.ParsePeople(s.Get(name))
		r.Problems = append(r.Problems, err)
		return listed
	}
	l.approvals = approvals.Policy{Approvers: persons("APPROVERS"), Timeout: r.Millis("APPROVAL_TIMEOUT_MS", 24*time.Hour)}
	l.rights = rights.Policy{
		Owners: persons("OWNERS"), Admins: persons("ADMINS"),
		Public: actions("PUBLIC_ACTIONS"), ForAdmins: actions("ADMIN_ACTIONS"), ForOwners: actions("OWNER_ACTIONS"), ForApproval: actions("APPROVAL_REQUIRED"),
	}
	var badSampling error
	l.models.Sampling, badSampling = models.ReadSampling(s)
	var badRetention error
	l.retentionDays, badRetention = RetentionDays(s.Get)
	return l, r.Err(badSampling, badRetention)
}

// list reads "a, b" and ["a", "b"] alike, in lower case.
func list(setting elizago.Setting) []string {
	return strings.FieldsFunc(strings.ToLower(setting.String()), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`[],"`, r) })
}
