package modeltext_test

import (
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/modeltext"
)

const hello = "Hello."

// opened are answers that say "Hello." and mark where their reasoning begins.
var opened = []string{
	"<think>They greet me.</think>Hello.",
	"\n<think>\n\n</think>\n\nHello.",
	"<thinking>They greet me.</thinking><think>Still.</think> Hello.",
	"[THINK]They greet me.[/THINK]Hello.",
	"◁think▷They greet me.◁/think▷Hello.",
	"<seed:think>They greet me.</seed:think>Hello.",
	"<|channel>thought\nThey greet me.<channel|>Hello.<turn|>",
	"<think>They greet me.</think>\n<answer>\nHello.</answer>",
	"<|START_THINKING|>They greet me.<|END_THINKING|><|START_RESPONSE|>Hello.<|END_RESPONSE|>",
	"<|begin_of_thought|>They greet me.<|end_of_thought|>\n<|begin_of_solution|>Hello.<|end_of_solution|>",
	"<|channel|>analysis<|message|>They greet me.<|end|><|start|>assistant<|channel|>final<|message|>Hello.<|return|>",
	"Here is my thought process:\nThey greet me.\nHere is my response:\nHello.",
	"Thought: They greet me.\nFinal Answer: Hello.",
	"<THINK>They greet me.</THINK>Hello.",
	"Hello.<|im_end|>\n<|im_start|>user\nThanks",
}

// unopened begin in the middle of their reasoning.
var unopened = []string{
	"They greet me.\n</think>\n\nHello.",
	"They greet me.</think>Hello.",
	"They greet me. </think> Hello.",
	"They wrote a ` by mistake.\n</think>\nHello.",
	"</think>Hello.",
	"They greet me, so I greet back </think> Hello.",
	"They greet me.[/THINK]Hello.",
	"analysisThey greet me.assistantfinalHello.",
}

func TestReasoningIsRemovedInEverySpelling(t *testing.T) {
	for i, answer := range append(opened, unopened...) {
		if got := modeltext.WithoutReasoning(answer); got != hello {
			t.Errorf("%q gave %q", answer, got)
		}
		if got, want := modeltext.BeginsInReasoning(answer), i >= len(opened); got != want {
			t.Errorf("BeginsInReasoning(%q) = %v", answer, got)
		}
	}
}

func TestAGrowingAnswerShowsNoReasoning(t *testing.T) {
	for _, answer := range opened {
		for end := range answer {
			if got := modeltext.AnswerSoFar(answer[:end]); !strings.HasPrefix(hello, got) {
				t.Errorf("%q showed %q", answer[:end], got)
			}
		}
		if got := modeltext.AnswerSoFar(answer); got != hello {
			t.Errorf("%q ended on %q", answer, got)
		}
	}
}

func TestTalkOfMarkersIsKept(t *testing.T) {
	for _, answer := range []string{
		"R1 closes its reasoning with </think>, and then answers.",
		"Strip `<think>` and `</think>` from it.",
		"It ends with \"</think>\" there.",
		"Like so:\n```\n<think>\nhm\n</think>\n<|im_end|>\n```",
		`{"pattern":"a</think>b<|im_end|>"}`,
		"Thanks.\n\nHere is my thought process:\n1. Rent is lower.",
		"Bob is wrong. Here is my response:\n\nDear Bob, no.",
		"Use **<think>** tags.",
		"<answer>42</answer>",
	} {
		if got := modeltext.WithoutAsides(answer); got != answer {
			t.Errorf("%q became %q", answer, got)
		}
	}
}

func TestAsidesAreRemovedOnlyFromAReply(t *testing.T) {
	for answer, want := range map[string]string{
		"<thought>They greet me.</thought>\nHello.":          "Hello.",
		"<reasoning>They greet me.</reasoning>Hello.":        "Hello.",
		"Hello. <think>Should I go on?</think> How are you?": "Hello. How are you?",
		"Hello.\n<think>Should I":                            "Hello.",
	} {
		if got := modeltext.WithoutAsides(answer); got != want {
			t.Errorf("%q gave %q, want %q", answer, got, want)
		}
		if got := modeltext.WithoutReasoning(answer); got != answer {
			t.Errorf("a plugin would get %q for %q", got, answer)
		}
	}
}

func FuzzWithoutAsides(f *testing.F) {
	for _, answer := range append(opened, unopened...) {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		if got := modeltext.WithoutAsides(answer); len(got) > len(answer) {
			t.Errorf("%q grew to %q", answer, got)
		}
		if got := modeltext.BeforeAsides(answer); !strings.Contains(answer, got) {
			t.Errorf("%q showed %q", answer, got)
		}
	})
}
