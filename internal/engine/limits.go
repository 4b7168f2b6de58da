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
	"github.com/elizago/elizago/internal/platform/settings"
)

// Limits that are not settings. docs/configuration.md lists them all.
const (
	maxNesting      = 8
	maxReplies      = 1000
	maxCallsPerPlan = 64
	maxMessageBytes = 1 << 20
	maxOpaqueBytes  = 256 << 10
	maxRecoveries   = 3
	deliveryGrace   = 5 * time.Second
)

// limits are the settings that the engine itself reads.
type limits struct {
	startup, provider, action, event, turn, recoveryAge time.Duration

	rounds, promptActions int
	roomQueue, agentQueue int

	planner                    string
	alwaysRooms, alwaysSources []string
	silentUntilFollowed        bool

	models    models.Limits
	approvals approvals.Policy
}

// readLimits reports every bad setting at once.
func readLimits(s *settings.Settings) (limits, error) {
	var problems []error
	count := func(name string, standard int) int {
		n, err := settings.Positive(s.Get(name), standard)
		problems = append(problems, err)
		return n
	}
	millis := func(name string, standard time.Duration) time.Duration {
		return time.Duration(count(name, int(standard.Milliseconds()))) * time.Millisecond
	}
	l := limits{
		startup:     millis("STARTUP_TIMEOUT_MS", 30*time.Second),
		provider:    millis("PROVIDER_TIMEOUT_MS", 5*time.Second),
		action:      millis("ACTION_TIMEOUT_MS", 2*time.Minute),
		event:       millis("EVENT_TIMEOUT_MS", 5*time.Second),
		turn:        millis("TURN_TIMEOUT_MS", 30*time.Minute),
		recoveryAge: millis("RECOVERY_MAX_AGE_MS", time.Hour),

		rounds:        count("MAX_MULTISTEP_ITERATIONS", 6),
		promptActions: count("PROMPT_ACTION_LIMIT", 64),
		roomQueue:     count("ROOM_QUEUE_LIMIT", 256),
		agentQueue:    count("AGENT_QUEUE_LIMIT", 10_000),

		planner:             strings.ToLower(s.Get("PLANNER").String()),
		alwaysRooms:         list(s.Get("ALWAYS_RESPOND_CHANNELS")),
		alwaysSources:       append(list(s.Get("ALWAYS_RESPOND_SOURCES")), "client_chat"),
		silentUntilFollowed: s.Get("BOOTSTRAP_DEFLLMOFF").Bool(),

		models: models.Limits{
			Timeout:      millis("MODEL_TIMEOUT_MS", 5*time.Minute),
			RetryDelay:   millis("MODEL_RETRY_DELAY_MS", 500*time.Millisecond),
			Attempts:     count("MODEL_ATTEMPTS", 3),
			PromptTokens: count("PROMPT_TOKEN_BUDGET", 32_000),
			FixedDialect: s.Get("PLANNER").String() != "",
		},
	}
	if !slices.Contains([]string{"", "tools", "xml"}, l.planner) {
		problems = append(problems, fmt.Errorf("setting PLANNER must be tools or xml, not %q", l.planner))
	}
	if err := s.Get("DAILY_TOKEN_LIMIT").Decode(&l.models.DailyTokens); err != nil || l.models.DailyTokens < 0 {
		problems = append(problems, errors.New("setting DAILY_TOKEN_LIMIT must be a whole number, or 0 for no limit"))
	}
	var err error
	l.approvals, err = approvals.ParsePolicy(list(s.Get("APPROVAL_REQUIRED")), list(s.Get("APPROVERS")), millis("APPROVAL_TIMEOUT_MS", 24*time.Hour))
	problems = append(problems, err)
	l.models.Sampling, err = models.ReadSampling(s)
	return l, errors.Join(append(problems, err)...)
}

// list reads "a, b" and ["a", "b"] alike, in lower case.
func list(setting elizago.Setting) []string {
	return strings.FieldsFunc(strings.ToLower(setting.String()), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`[],"`, r) })
}
