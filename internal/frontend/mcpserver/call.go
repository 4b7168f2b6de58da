package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/format/schema"
)

// maxShownBytes is how much of a call's arguments goes into the conversation.
const maxShownBytes = 2 << 10

// answer makes a failure a result, which the caller's model gets to read.
func (s *Server) answer(find func(context.Context, *sdk.CallToolRequest) (elizago.Outcome, error)) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		outcome, err := find(ctx, request)
		if err != nil {
			outcome = elizago.Outcome{Status: elizago.StatusFailed, Err: err}
		}
		return s.report(outcome), nil
	}
}

// ownTool is a tool that is no action. Its schema comes from Args.
func ownTool[Args any](s *Server, t sdk.Tool, find func(context.Context, *sdk.CallToolRequest, Args) (elizago.Outcome, error)) tool {
	source, _ := schema.For[Args]() // Each is a struct of strings.
	checker, _ := schema.Compile(source)
	t.InputSchema = source
	return tool{&t, s.answer(func(ctx context.Context, request *sdk.CallToolRequest) (elizago.Outcome, error) {
		var args Args
		fitted, err := checker.Fit(request.Params.Arguments)
		if err := cmp.Or(err, json.Unmarshal(fitted, &args)); err != nil {
			return elizago.Outcome{}, err
		}
		return find(ctx, request, args)
	})}
}

type chatArgs struct {
	Message      string `json:"message"`
	Conversation string `json:"conversation,omitempty" jsonschema:"a name, to keep this exchange apart from the others"`
	User         string `json:"user,omitempty" jsonschema:"the id of the person who is speaking, whose conversations then share what is known of them"`
}

func (s *Server) chatTool() tool {
	description := fmt.Sprintf("Send a message to %s and get the reply. It remembers the conversation, and chooses among its own actions.", s.agent.Character().Name)
	return ownTool(s, sdk.Tool{Name: chatTool, Description: description}, func(ctx context.Context, request *sdk.CallToolRequest, args chatArgs) (elizago.Outcome, error) {
		if strings.TrimSpace(args.Message) == "" {
			return elizago.Outcome{}, errors.New("the message is empty; give it something to say")
		}
		ctx = InConversation(ctx, args.Conversation, args.User)
		outcome, err := s.takeTurn(ctx, request, args.Message, nil)
		outcome.Steps = nil // What its actions found was for the agent's own model.
		return outcome, err
	})
}

// runAction keeps the message argument from an action whose schema does not have it.
func (s *Server) runAction(name string, dropMessage bool) sdk.ToolHandler {
	return s.answer(func(ctx context.Context, request *sdk.CallToolRequest) (elizago.Outcome, error) {
		call := &elizago.Call{Action: name, Args: request.Params.Arguments}
		var args map[string]json.RawMessage
		if len(call.Args) > 0 && json.Unmarshal(call.Args, &args) != nil {
			return elizago.Outcome{}, errors.New("the arguments are not a JSON object")
		}
		var text string
		if json.Unmarshal(args[messageArgument], &text) != nil || strings.TrimSpace(text) == "" {
			shown := s.agent.Redact(string(call.Args))
			text = strings.TrimSpace("/" + name + " " + strings.ToValidUTF8(shown[:min(len(shown), maxShownBytes)], ""))
		}
		if dropMessage {
			delete(args, messageArgument)
			call.Args, _ = jsonx.Marshal(args) // It was read from JSON.
		}
		return s.takeTurn(ctx, request, text, call)
	})
}

func (s *Server) takeTurn(ctx context.Context, request *sdk.CallToolRequest, text string, call *elizago.Call) (elizago.Outcome, error) {
	speaker, room, err := s.enter(ctx)
	if err != nil {
		return elizago.Outcome{}, err
	}
	run, err := s.agent.Submit(ctx, elizago.Incoming{Trust: elizago.TrustOperator, Call: call, Message: elizago.Memory{EntityID: speaker, RoomID: room, Content: elizago.Content{Text: text}}})
	if err != nil {
		return elizago.Outcome{}, err
	}
	if request.Params.GetProgressToken() != nil {
		reportProgress(ctx, request, run)
	}
	outcome, err := run.Wait(ctx)
	if err != nil && ctx.Err() != nil {
		run.Cancel()
	}
	return outcome, err
}

// reportProgress names each action as it starts, until the run or ctx ends.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest, run elizago.Run) {
	progress := sdk.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken()}
	for update := range run.Updates(ctx) {
		if update.Kind == elizago.UpdateActionStarted {
			progress.Progress++
			progress.Message = update.Step.Action
			_ = request.Session.NotifyProgress(ctx, new(progress)) // The result may still arrive.
		}
	}
}

type approvalArgs struct {
	ID elizago.ID `json:"id" jsonschema:"the id of the approval, from the result of the call"`
}

// approvalTool only reads: no tool can decide.
func (s *Server) approvalTool() tool {
	return ownTool(s, sdk.Tool{
		Name:        approvalTool,
		Description: "See whether a person has decided on a call that awaited approval, and get its result. Do not repeat the call to find out.",
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
	}, s.checkApproval)
}

func (s *Server) checkApproval(ctx context.Context, _ *sdk.CallToolRequest, args approvalArgs) (elizago.Outcome, error) {
	approval, err := s.agent.Approvals().Get(ctx, args.ID)
	var room elizago.Room
	if err == nil {
		room, err = s.agent.Store().Room(ctx, approval.RoomID)
	}
	switch {
	case errors.Is(err, elizago.ErrNotFound), err == nil && room.Source != source:
		return elizago.Outcome{}, fmt.Errorf("no call that was made over MCP has the approval %.64q", args.ID)
	case err != nil:
		return elizago.Outcome{}, err
	case approval.Status == elizago.ApprovalPending:
		waiting := elizago.Content{Text: "Nobody has decided yet.", Approval: &approval}
		return elizago.Outcome{Status: elizago.StatusAwaitingApproval, Replies: []elizago.Memory{{Content: waiting}}}, nil
	}
	for _, run := range s.agent.OpenRuns(approval.RoomID) {
		if run.Message().ID == approval.ID {
			if _, err := run.Wait(ctx); err != nil {
				return elizago.Outcome{}, err
			}
		}
	}
	return s.agent.Admin().Outcome(ctx, approval.ID)
}
