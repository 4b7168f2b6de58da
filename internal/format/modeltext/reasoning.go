package modeltext

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// block is a pair of markers around reasoning.
type block struct{ open, close string }

func tagged(name string) block { return block{"<" + name + ">", "</" + name + ">"} }

// reasoning lists the spellings of the model families. A chat template may have
// written the opening marker already, so that the answer has only the closing one.
var reasoning = []block{
	tagged("think"), tagged("Think"), tagged("THINK"), tagged("thinking"), tagged("seed:think"), tagged("mm:think"),
	{"[THINK]", "[/THINK]"},                        // Mistral
	{"◁think▷", "◁/think▷"},                        // Kimi
	{"<|channel>", "<channel|>"},                   // Gemma
	{"<|begin_of_thought|>", "<|end_of_thought|>"}, // OpenThinker
	{"<|START_THINKING|>", "<|END_THINKING|>"},     // Command
	{"<|channel|>analysis", "<|end|><|start|>"},    // gpt-oss
	{"assistantanalysis", "assistantfinal"},        // gpt-oss, without its special tokens
}

// worded is reasoning between ordinary words. It counts only if it opens an answer, and ends.
var worded = []block{
	{"Here is my thought process:", "Here is my response:"},    // Granite 3
	{"Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"}, // Apriel
	{"Thought:", "Final Answer:"}, {"Thought:", "\nAction:"},   // ReAct
}

// asides are reasoning in a reply, but may be the fields that another prompt asks for.
var asides = append([]block{tagged("thought"), tagged("thoughts"), tagged("reasoning"), tagged("reflection"), tagged("scratchpad")}, reasoning...)

// The tokens with which chat templates begin and end what a model says.
var (
	startTokens = []string{
		"<|start|>assistant", "assistant<|channel|>final<|message|>", "<|channel|>final<|message|>", "<|im_start|>assistant",
		"<|assistant|>", "<|START_RESPONSE|>", "<|begin_of_solution|>",
	}
	endTokens = []string{
		"<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|end_of_text|>", "<|endoftext|>", "<|end|>", "<|return|>", "<end_of_turn>", "<turn|>",
		"<｜end▁of▁sentence｜>", "<|END_RESPONSE|>", "<|end_of_solution|>", "[END FINAL RESPONSE]",
	}
	// answerTag is what some models put around what follows their reasoning.
	answerTag = tagged("answer")
)

func markersOf(blocks []block) (markers []string) {
	for _, b := range blocks {
		markers = append(markers, b.open, b.close)
	}
	return markers
}

var (
	// openings can come ahead of an answer.
	openings     = slices.Concat(markersOf(reasoning), startTokens)
	asideMarkers = markersOf(asides)
)

// WithoutReasoning returns an answer without the reasoning that opens it, and
// without a chat template's tokens. An answer that has neither comes back as it is.
func WithoutReasoning(text string) string {
	answer, reasoned := afterReasoning(text)
	for _, token := range endings(reasoned) {
		if at := indexUsed(answer, token); at >= 0 && !json.Valid([]byte(answer)) {
			answer = answer[:at]
		}
	}
	if len(answer) == len(text) {
		return text
	}
	return strings.TrimSpace(answer)
}

// AnswerSoFar is [WithoutReasoning] for an answer that is still being written. It
// leaves out what may prove to be a marker, but cannot foresee a lone closing one.
func AnswerSoFar(text string) string {
	answer, reasoned := afterReasoning(text)
	start := trimLeft(answer)
	mayOpen := func(marker string) bool { return strings.HasPrefix(marker, start) }
	if slices.ContainsFunc(openings, mayOpen) || slices.ContainsFunc(worded, func(b block) bool { return MayOpen(start, b.open) }) || reasoned && mayOpen(answerTag.open) {
		return ""
	}
	return Before(answer, endings(reasoned)...)
}

// HasReasoning reports whether an answer opens with reasoning.
func HasReasoning(text string) bool {
	_, found := afterReasoning(text)
	return found
}

// BeginsInReasoning reports whether an answer closes reasoning that it did not open.
func BeginsInReasoning(text string) bool {
	_, unopened := afterLoneClose(text)
	return unopened
}

func endings(reasoned bool) []string {
	if reasoned {
		return append(slices.Clip(endTokens), answerTag.close)
	}
	return endTokens
}

func trimLeft(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

func afterReasoning(text string) (answer string, found bool) {
	for _, b := range worded {
		if body, ok := strings.CutPrefix(trimLeft(text), b.open); ok && strings.Contains(body, b.close) {
			_, answer, _ = strings.Cut(body, b.close)
			return trimLeft(answer), true
		}
	}
	answer, found = afterLoneClose(text)
	for {
		start := trimLeft(answer)
		rest, ok := cutAnyPrefix(start, startTokens...)
		if i := slices.IndexFunc(reasoning, func(b block) bool { return strings.HasPrefix(start, b.open) }); i >= 0 {
			_, rest, _ = strings.Cut(start, reasoning[i].close)
		} else if !ok && !found {
			return answer, false
		} else if !ok {
			return trimLeft(strings.TrimPrefix(start, answerTag.open)), true
		}
		answer, found = rest, true
	}
}

func afterLoneClose(text string) (string, bool) {
	for _, b := range reasoning {
		// JSON and a plan in XML are answers from their first character, whatever they quote.
		at := indexUsed(text, b.close)
		if at >= 0 && !strings.Contains(text[:at], b.open) && !json.Valid([]byte(text)) && !strings.HasPrefix(trimLeft(text), "<response>") {
			return text[at+len(b.close):], true
		}
	}
	return text, false
}

// WithoutAsides removes reasoning from anywhere in a text that a person will read.
func WithoutAsides(text string) string {
	text = WithoutReasoning(text)
	for _, b := range asides {
		var kept strings.Builder
		for at := indexUsed(text, b.open); at >= 0; at = indexUsed(text, b.open) {
			_, rest, closed := strings.Cut(text[at:], b.close)
			if !closed && at > 0 && text[at-1] != '\n' {
				break
			}
			kept.WriteString(text[:at])
			text = trimLeft(rest)
		}
		text = kept.String() + text
	}
	return strings.TrimSpace(text)
}

// BeforeAsides returns as much of a growing text as [WithoutAsides] is sure to keep.
func BeforeAsides(text string) string {
	return strings.TrimSpace(Before(AnswerSoFar(text), asideMarkers...))
}
