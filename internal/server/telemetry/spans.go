package telemetry

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/VictoriaMetrics/easyproto"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

type span struct {
	traceID    [16]byte
	id, parent [8]byte
	name       string
	// client marks a call to another process.
	client     bool
	start, end time.Time
	attributes []attribute
	// errorType is empty unless it failed.
	errorType string
}

// attribute has a text or a number. One with neither is left out.
type attribute struct {
	key, text string
	number    int
}

func text(key, value string) attribute { return attribute{key: key, text: clip(value)} }

// rootOf derives a turn's ids from its message. So a model call finds its
// parent without any state, even after the turn has ended, or after a restart.
func rootOf(turn engine.TurnRef) span {
	sum := sha256.Sum256([]byte(turn.Agent.AgentID() + turn.Message.ID))
	return span{traceID: [16]byte(sum[:]), id: [8]byte(sum[16:])}
}

func (s span) child() span {
	child := span{traceID: s.traceID, parent: s.id}
	rand.Read(child.id[:])
	return child
}

func (t *tracer) samples(s span) bool {
	return float64(binary.BigEndian.Uint64(s.traceID[8:])>>11)/(1<<53) < t.ratio
}

func (t *tracer) turn(turn engine.TurnRef, outcome elizago.Outcome, trace engine.Trace) {
	root := rootOf(turn)
	if !t.samples(root) {
		return
	}
	for _, action := range actionRuns(turn.Agent, trace) {
		s := root.child()
		s.name, s.start, s.end = "execute_tool "+clip(action.name), action.start, action.start.Add(action.took)
		s.attributes = describe("execute_tool", turn, text("gen_ai.tool.name", action.name), text("gen_ai.tool.type", "function"))
		if action.failed {
			s.errorType = otherError
		}
		t.add(s)
	}
	root.name, root.start, root.end = "invoke_agent "+clip(turn.Agent.Character().Name), trace.StartedAt, time.Now()
	root.attributes = describe("invoke_agent", turn, append(tokens(outcome.Usage),
		text("gen_ai.provider.name", "elizago"), text("elizago.message.id", string(turn.Message.ID)), text("elizago.turn.status", string(outcome.Status)))...)
	root.errorType = errorType(outcome.Err)
	t.add(root)
}

var operations = map[elizago.ModelType]string{
	elizago.TextSmall: "chat", elizago.TextLarge: "chat", elizago.ObjectSmall: "chat", elizago.ObjectLarge: "chat",
	elizago.TextEmbedding: "embeddings",
}

func (t *tracer) modelCall(call engine.ModelCall) {
	var parent span
	if call.Turn.Message.ID != "" {
		parent = rootOf(call.Turn)
	} else {
		rand.Read(parent.traceID[:])
	}
	if !t.samples(parent) {
		return
	}
	s, operation := parent.child(), cmp.Or(operations[call.Model.Type], "generate_content")
	s.name = operation
	if call.Model.Name != "" {
		s.name += " " + clip(call.Model.Name)
	}
	s.client, s.start, s.end, s.errorType = true, call.Start, call.Start.Add(call.Took), errorType(call.Err)
	s.attributes = describe(operation, call.Turn, append(tokens(call.Usage),
		text("gen_ai.provider.name", call.Model.Provider), text("gen_ai.request.model", call.Model.Name), text("elizago.model.type", string(call.Model.Type)))...)
	t.add(s)
}

func describe(operation string, turn engine.TurnRef, more ...attribute) []attribute {
	return append(more,
		text("gen_ai.operation.name", operation),
		text("gen_ai.agent.id", string(turn.Agent.AgentID())),
		text("gen_ai.agent.name", turn.Agent.Character().Name),
		text("gen_ai.conversation.id", string(turn.Room.ID)),
	)
}

func tokens(usage elizago.Usage) []attribute {
	return []attribute{
		{key: "gen_ai.usage.input_tokens", number: usage.Input},
		{key: "gen_ai.usage.cache_read.input_tokens", number: usage.CachedInput},
		{key: "gen_ai.usage.output_tokens", number: usage.Output},
	}
}

// encode writes an ExportTraceServiceRequest. The comments name the fields of
// opentelemetry/proto/trace/v1/trace.proto, whose numbers are stable.
func encode(resource []attribute, spans []span) []byte {
	var request easyproto.Marshaler
	resourceSpans := request.MessageMarshaler().AppendMessage(1) // resource_spans
	encodeAttributes(resourceSpans.AppendMessage(1), 1, resource...)
	scopeSpans := resourceSpans.AppendMessage(2)                                    // scope_spans
	scopeSpans.AppendMessage(1).AppendString(1, "github.com/elizago/elizago") // scope.name
	for _, s := range spans {
		s.encode(scopeSpans.AppendMessage(2)) // spans
	}
	return request.Marshal(nil)
}

const (
	kindInternal = 1
	kindClient   = 3
	statusError  = 2
)

func (s span) encode(message *easyproto.MessageMarshaler) {
	message.AppendBytes(1, s.traceID[:]) // trace_id
	message.AppendBytes(2, s.id[:])      // span_id
	if s.parent != [8]byte{} {
		message.AppendBytes(4, s.parent[:]) // parent_span_id
	}
	message.AppendString(5, s.name) // name
	kind := int32(kindInternal)
	if s.client {
		kind = kindClient
	}
	message.AppendInt32(6, kind)                         // kind
	message.AppendFixed64(7, uint64(s.start.UnixNano())) // start_time_unix_nano
	message.AppendFixed64(8, uint64(s.end.UnixNano()))   // end_time_unix_nano
	encodeAttributes(message, 9, s.attributes...)
	if s.errorType != "" {
		encodeAttributes(message, 9, text("error.type", s.errorType))
		message.AppendMessage(15).AppendInt32(3, statusError) // status.code
	}
}

func encodeAttributes(message *easyproto.MessageMarshaler, field uint32, attributes ...attribute) {
	for _, a := range attributes {
		if a.text == "" && a.number == 0 {
			continue
		}
		pair := message.AppendMessage(field)
		pair.AppendString(1, a.key) // key
		if value := pair.AppendMessage(2); a.text != "" {
			value.AppendString(1, a.text) // string_value
		} else {
			value.AppendInt64(3, int64(a.number)) // int_value
		}
	}
}
