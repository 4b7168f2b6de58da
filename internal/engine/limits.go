package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/elizago/elizago"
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

	maxApprovalBytes  = 64 << 10
	maxRoomApprovals  = 20
	maxAgentApprovals = 1000

	// bytesPerToken is near enough for any tokenizer, as a prompt that still
	// proves too long is shrunk.
	bytesPerToken = 4
)

// limits are the settings that the engine itself reads.
type limits struct {
	startup, provider, action, model, event, turn time.Duration
	retryDelay, recoveryAge                       time.Duration

	rounds, promptTokens, modelAttempts int
	roomQueue, agentQueue               int
	promptActions                       int

	planner                    string
	alwaysRooms, alwaysSources []string
	silentUntilFollowed        bool
	sampling                   map[elizago.ModelType]elizago.Sampling

	markers         []marker
	approvers       []elizago.ID
	approvalTimeout time.Duration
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
		model:       millis("MODEL_TIMEOUT_MS", 5*time.Minute),
		event:       millis("EVENT_TIMEOUT_MS", 5*time.Second),
		turn:        millis("TURN_TIMEOUT_MS", 30*time.Minute),
		retryDelay:  millis("MODEL_RETRY_DELAY_MS", 500*time.Millisecond),
		recoveryAge: millis("RECOVERY_MAX_AGE_MS", time.Hour),

		rounds:        count("MAX_MULTISTEP_ITERATIONS", 6),
		promptTokens:  count("PROMPT_TOKEN_BUDGET", 32_000),
		promptActions: count("PROMPT_ACTION_LIMIT", 64),
		modelAttempts: count("MODEL_ATTEMPTS", 3),
		roomQueue:     count("ROOM_QUEUE_LIMIT", 256),
		agentQueue:    count("AGENT_QUEUE_LIMIT", 10_000),

		planner:             strings.ToLower(s.Get("PLANNER").String()),
		alwaysRooms:         list(s.Get("ALWAYS_RESPOND_CHANNELS")),
		alwaysSources:       append(list(s.Get("ALWAYS_RESPOND_SOURCES")), "client_chat"),
		silentUntilFollowed: s.Get("BOOTSTRAP_DEFLLMOFF").Bool(),

		approvalTimeout: millis("APPROVAL_TIMEOUT_MS", 24*time.Hour),
	}
	if !slices.Contains([]string{"", "tools", "xml"}, l.planner) {
		problems = append(problems, fmt.Errorf("setting PLANNER must be tools or xml, not %q", l.planner))
	}
	var err error
	l.markers, err = readMarkers(s.Get("APPROVAL_REQUIRED"))
	problems = append(problems, err)
	l.approvers, err = readApprovers(s.Get("APPROVERS"))
	problems = append(problems, err)
	l.sampling, err = readSampling(s)
	return l, errors.Join(append(problems, err)...)
}

// list reads "a, b" and ["a", "b"] alike, in lower case.
func list(setting elizago.Setting) []string {
	return strings.FieldsFunc(strings.ToLower(setting.String()), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`[],"`, r) })
}
