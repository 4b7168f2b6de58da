package api

import (
	"cmp"
	"slices"

	"github.com/elizago/elizago"
)

// AgentResponse is everything that the agent said in a turn, in the shape of one ElizaOS content.
type AgentResponse struct {
	Text        string               `json:"text"`
	Thought     string               `json:"thought"`
	Actions     []string             `json:"actions"`
	Providers   []string             `json:"providers"`
	Attachments []elizago.Attachment `json:"attachments,omitempty"`
	// Simple says that the turn was a reply and nothing else.
	Simple     bool       `json:"simple"`
	ResponseID elizago.ID `json:"responseId,omitempty"`
	InReplyTo  elizago.ID `json:"inReplyTo"`
	// ActionCallbacks is the last thing that an action said, with its own keys.
	ActionCallbacks *elizago.Content `json:"actionCallbacks,omitempty"`
	Status          elizago.Status   `json:"status"`
	// Approval is the request that the turn ended on.
	Approval *ApprovalView `json:"approval,omitempty"`
}

func describeOutcome(outcome elizago.Outcome, message elizago.ID) *AgentResponse {
	response := &AgentResponse{Text: outcome.Text(), Actions: []string{}, Providers: []string{}, InReplyTo: message, Status: outcome.Status}
	for _, step := range outcome.Steps {
		if step.Error == "" {
			response.Actions = append(response.Actions, step.Action)
		}
	}
	for _, reply := range outcome.Replies {
		response.ResponseID, response.Thought = cmp.Or(response.ResponseID, reply.ID), cmp.Or(response.Thought, reply.Content.Thought)
		response.Attachments = append(response.Attachments, reply.Content.Attachments...)
		response.Approval = ApprovalIn(reply)
		if response.Approval == nil && !slices.Contains(reply.Content.Actions, "REPLY") {
			response.ActionCallbacks = &reply.Content
		}
		if len(outcome.Steps) == 0 { // A message that was sent twice has only its stored replies.
			response.Actions = append(response.Actions, reply.Content.Actions...)
		}
	}
	if outcome.Status == elizago.StatusIgnored {
		response.Actions = []string{"IGNORE"}
	}
	response.Simple = slices.Equal(response.Actions, []string{"REPLY"})
	return response
}

// ActionResult is how an action or an evaluator went, as ElizaOS's clients read it.
type ActionResult struct {
	Success bool   `json:"success"`
	Text    string `json:"text,omitempty"`
	Values  Object `json:"values,omitempty"`
	Data    Object `json:"data,omitempty"`
	Error   string `json:"error,omitempty"`
}

// ViewResult takes the error of the call, which is empty for a success.
func ViewResult(result elizago.Result, failure string) *ActionResult {
	return &ActionResult{failure == "", result.Text, result.Values, result.Data, failure}
}
