package approvals

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// This file puts a request into words, for a room and for the command line. No model has a hand in them.

const shortLength = 8

// ShortID is the start of an id, which is enough to name a request.
func ShortID(id elizago.ID) string { return string(id[:min(len(id), shortLength)]) }

// RequestText asks for a decision.
func RequestText(approval elizago.Approval) string {
	text := fmt.Sprintf("%s needs the approval of an owner or an admin. Its parameters:\n```\n%s\n```\n", approval.Action, Visible(approval.Args))
	if approval.MessageText != "" {
		text += "It may also read this message:\n```\n" + quoted(approval.MessageText) + "\n```\n"
	}
	return text + fmt.Sprintf("Request %s expires on %s.", ShortID(approval.ID), expiry(approval))
}

// DecisionText says how a request was settled.
func DecisionText(approval elizago.Approval, decider string) string {
	text := fmt.Sprintf("%s (request %s) ", approval.Action, ShortID(approval.ID))
	switch approval.Status {
	case elizago.ApprovalApproved:
		text += "was approved by " + decider + "."
	case elizago.ApprovalDenied:
		text += "was denied by " + decider + ", and was not run."
	default:
		text += "expired without a decision, and was not run."
	}
	if approval.Reason != "" {
		text += " The reason: " + approval.Reason
	}
	return text
}

// ResultText says how a call went.
func ResultText(step elizago.Step) string {
	switch {
	case step.Uncertain:
		return "The outcome of " + step.Action + " is unknown: " + step.Error + ". Check before you ask for it again."
	case step.Error != "":
		return step.Action + " failed: " + step.Error
	}
	return step.Action + " has run."
}

// quoted is [Visible] for a text.
func quoted(text string) string {
	doc, _ := jsonx.Marshal(text) // A string always encodes.
	return string(Visible(doc))
}

// Visible indents JSON, and escapes the characters that could hide or reorder a part
// of it, or end the code block around it. It is still the same value.
func Visible(doc json.RawMessage) []byte {
	var indented, shown bytes.Buffer
	if json.Indent(&indented, doc, "", "  ") != nil {
		indented.Write(doc)
	}
	for _, r := range indented.String() {
		if r == '\n' || r != '`' && unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.Bytes()
}

// Entry is a request in a list.
func Entry(approval elizago.Approval) string {
	text := fmt.Sprintf("%s  %s, until %s\n%s\n", ShortID(approval.ID), approval.Action, expiry(approval), Visible(approval.Args))
	if approval.MessageText != "" {
		text += "It may also read this message: " + quoted(approval.MessageText) + "\n"
	}
	return text
}

func expiry(approval elizago.Approval) string {
	return approval.ExpiresAt.UTC().Format("2 Jan 2006 at 15:04 MST")
}

var idStart = regexp.MustCompile(`^(?i)[0-9a-f]{8}[0-9a-f-]*$`)

// IsID reports whether text could name a request: it is at least a [ShortID].
func IsID(text string) bool { return idStart.MatchString(text) }

// Pick finds the request whose id begins with prefix.
func Pick(pending []elizago.Approval, prefix string) (elizago.Approval, error) {
	if !IsID(prefix) {
		return elizago.Approval{}, fmt.Errorf("%q is not the id of a request; give at least its first %d characters", prefix, shortLength)
	}
	var matches []elizago.Approval
	for _, approval := range pending {
		if strings.HasPrefix(string(approval.ID), strings.ToLower(prefix)) {
			matches = append(matches, approval)
		}
	}
	switch len(matches) {
	case 0:
		return elizago.Approval{}, fmt.Errorf("no pending request has the id %s; it may have been decided, or have expired", prefix)
	case 1:
		return matches[0], nil
	}
	return elizago.Approval{}, fmt.Errorf("%d pending requests have an id that begins with %s; give more of it", len(matches), prefix)
}
