package telemetry

import "github.com/VictoriaMetrics/easyproto"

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
