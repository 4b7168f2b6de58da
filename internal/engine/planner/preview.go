package planner

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/modeltext"
)

// maxEntity is the length of the longest entity that is decoded.
const maxEntity = len("&#x10FFFF;")

// planTags open a plan in XML.
var planTags = []string{"<response", "<thought>", "<actions>", "<action>", "<providers>", "<text>"}

// Preview holds back whatever may turn out to be markup rather than the reply.
func (Tools) Preview(in Input, answerSoFar string) string {
	opening := withoutFence(strings.TrimSpace(answerSoFar))
	if slices.ContainsFunc(planTags, func(tag string) bool { return modeltext.MayOpen(opening, tag) }) {
		return in.previewPlan(answerSoFar)
	}
	return in.previewWords(answerSoFar)
}

// Preview takes prose for the reply only if the model was asked for that.
func (XML) Preview(in Input, answerSoFar string) string {
	if in.repliesInWords() {
		return Tools{}.Preview(in, answerSoFar)
	}
	return in.previewPlan(answerSoFar)
}

// previewPlan shows <text> as it is written, if what came before makes it a plain reply.
func (in Input) previewPlan(answerSoFar string) string {
	head, body, found := strings.Cut(answerSoFar, "<text>")
	if !found {
		return ""
	}
	f := readFields(modeltext.Response(head))
	if calls := f.calls(); len(calls) != 1 || !calls[0].Is(Reply) || f["providers"].Text() != "" {
		return ""
	}
	for _, field := range f {
		if !field.Closed { // Then it only mentions the tag.
			return ""
		}
	}
	body = modeltext.Before(body, "</text>", "</response>", "<![CDATA[")
	if at := strings.LastIndexAny(body, "&; "); at >= 0 && body[at] == '&' && len(body)-at < maxEntity {
		body = body[:at]
	}
	return in.previewWords(modeltext.Element{Inner: body}.Text())
}

// previewWords holds back what [Vet] may yet refuse, and what parsing may yet remove.
func (in Input) previewWords(text string) string {
	text = modeltext.BeforeCalls(strings.TrimSpace(text), in.toolNames())
	text = modeltext.BeforeAsides(modeltext.Before(text, append(scaffolding, "<response>", "<actions>", "<action>", "```xml")...))
	if strings.HasPrefix(in.ownName(), text) {
		return ""
	}
	text = in.withoutOwnName(text)
	if in.mayBeHollow(text) {
		return ""
	}
	return text
}

// isPlan tells a plan in XML from a reply, which may be about XML.
func (in Input) isPlan(answer string) bool {
	if slices.ContainsFunc(planTags, func(tag string) bool { return strings.HasPrefix(withoutFence(answer), tag) }) {
		return true
	}
	if !strings.Contains(answer, "</") {
		return false
	}
	f := readFields(modeltext.Response(answer))
	return f.closed("providers").Text() != "" && strings.Contains(answer, "<response>") ||
		slices.ContainsFunc(f.calls(), func(call Call) bool { return call.Is(Key(FindActions)) || Find(in.Known, call.Action) >= 0 })
}

func withoutFence(text string) string {
	if modeltext.MayOpen(text, "```xml") {
		return strings.TrimSpace(text[min(len(text), len("```xml")):])
	}
	return text
}
