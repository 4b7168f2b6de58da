package elizago

import "context"

// EventHandler reacts to one type of event. Handlers run one after another, in
// the order of registration, and whoever emits the event waits for them.
type EventHandler struct {
	On     EventType
	Handle func(ctx context.Context, rt Runtime, event Event) error
}

// Event is something that has happened. Its type says which fields are set.
type Event struct {
	Type EventType `json:"type"`
	// Message and RunID are set for everything that happens in a turn. RunID is the
	// message's id, or the request's in the turn that follows an [Approval]. Only
	// the runtime's own events have one: [Runtime.Emit] drops it.
	Message Memory `json:"message,omitzero"`
	RunID   ID     `json:"runId,omitempty"`

	Entity Entity `json:"entity,omitzero"`
	Room   Room   `json:"room,omitzero"`
	World  World  `json:"world,omitzero"`

	// Name is that of the action, the evaluator or the model type.
	Name     string    `json:"name,omitempty"`
	Result   Result    `json:"result,omitzero"`
	Status   Status    `json:"status,omitempty"`
	Usage    Usage     `json:"usage,omitzero"`
	Update   Update    `json:"update,omitzero"`
	Approval *Approval `json:"approval,omitempty"`
	// Error is the cause of a failure.
	Error string `json:"error,omitempty"`
	// Data holds whatever else the emitter has to say.
	Data map[string]any `json:"data,omitempty"`
}

// EventType names a kind of event. Plugins may define their own.
type EventType string

// Events that the runtime emits, under ElizaOS's names.
const (
	EventRunStarted         EventType = "RUN_STARTED"
	EventRunEnded           EventType = "RUN_ENDED"   // Status, Error, Usage
	EventRunTimeout         EventType = "RUN_TIMEOUT" // comes before RUN_ENDED
	EventMessageReceived    EventType = "MESSAGE_RECEIVED"
	EventMessageSent        EventType = "MESSAGE_SENT"                   // Message is the agent's
	EventMessageDeleted     EventType = "MESSAGE_DELETED"                // Message
	EventActionStarted      EventType = "ACTION_STARTED"                 // Name
	EventActionCompleted    EventType = "ACTION_COMPLETED"               // Name, Result, Error
	EventEvaluatorStarted   EventType = "EVALUATOR_STARTED"              // Name
	EventEvaluatorCompleted EventType = "EVALUATOR_COMPLETED"            // Name, Result, Error
	EventModelUsed          EventType = "MODEL_USED"                     // Name, Usage; "provider" and "model" in Data. One that a plugin emits is counted as spent
	EventWorldJoined        EventType = "WORLD_JOINED"                   // World
	EventRoomJoined         EventType = "ROOM_JOINED"                    // Room, World
	EventEntityJoined       EventType = "ENTITY_JOINED"                  // Entity, Room, World
	EventEntityUpdated      EventType = "ENTITY_UPDATED"                 // Entity
	EventEntityLeft         EventType = "ENTITY_LEFT"                    // the ids of Entity and Room
	EventRoomLeft           EventType = "ROOM_LEFT"                      // the id of Room
	EventEmbeddingRequested EventType = "EMBEDDING_GENERATION_REQUESTED" // "count" in Data, for one batch
	EventEmbeddingCompleted EventType = "EMBEDDING_GENERATION_COMPLETED" // likewise
	EventEmbeddingFailed    EventType = "EMBEDDING_GENERATION_FAILED"    // likewise, and Error
	EventWorldLeft          EventType = "WORLD_LEFT"                     // the id of World
)

// Events that the runtime emits, and that ElizaOS lacks.
const (
	// EventAgentReady follows the loading of the last plugin, and comes before the first turn.
	EventAgentReady EventType = "AGENT_READY"
	// EventRunUpdated has each Update of every turn, whoever submitted it. A step in it
	// has only the values that have a JSON form, and no known secret.
	EventRunUpdated EventType = "RUN_UPDATED"
	// EventApprovalChanged has an Approval that has been requested or settled, before its room is told.
	EventApprovalChanged EventType = "APPROVAL_CHANGED"
	// EventEntityErased says that the operator is erasing a person, and has one Entity of theirs. Stop any
	// work for them, and delete what you keep outside the store. A running agent gets it on each node,
	// before the store is cleared. A stopped one gets only the id, at its next start; so does one whose handler failed.
	EventEntityErased EventType = "ENTITY_ERASED"
	// EventTaskChanged follows the storing or deleting of the task whose id is in
	// Name. Without a Name, a task worker has been added; or, if Data has "all", any
	// task may have been changed on another node.
	EventTaskChanged EventType = "TASK_CHANGED"
)

// Events that connectors emit, under ElizaOS's names.
const (
	EventWorldConnected       EventType = "WORLD_CONNECTED"   // World
	EventReactionReceived     EventType = "REACTION_RECEIVED" // Message
	EventChannelCleared       EventType = "CHANNEL_CLEARED"   // Room
	EventPostGenerated        EventType = "POST_GENERATED"    // Room
	EventControlMessage       EventType = "CONTROL_MESSAGE"   // Room, Data
	EventInteractionReceived  EventType = "INTERACTION_RECEIVED"
	EventVoiceMessageReceived EventType = "VOICE_MESSAGE_RECEIVED"
	EventVoiceMessageSent     EventType = "VOICE_MESSAGE_SENT"
)
