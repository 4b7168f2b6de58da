package passage

import "strings"

const strikeMark = "~~"

// Runs gathers a line from runs of text, and marks those that are struck out as Markdown does.
// Neighbours share one mark, and the spaces around them stay outside it.
type Runs struct {
	// Struck holds for what is written from now on.
	Struck bool

	text   strings.Builder
	open   bool            // text lacks the end of a mark
	spaces strings.Builder // those after an open mark, which wait for what follows
}

// Add adds a run.
func (r *Runs) Add(text string) {
	if !r.Struck && !r.open {
		r.text.WriteString(text)
		return
	}
	words := strings.TrimSpace(text)
	before, after, _ := strings.Cut(text, words)
	if words == "" {
		before, after = text, ""
	}
	if r.open {
		r.spaces.WriteString(before)
		if words == "" {
			return
		}
		before = r.spaces.String()
		r.spaces.Reset()
		if !r.Struck || strings.ContainsAny(before, "\n\t") {
			r.text.WriteString(strikeMark)
			r.open = false
		}
	}
	r.text.WriteString(before)
	if r.Struck && !r.open && words != "" {
		r.text.WriteString(strikeMark)
		r.open = true
	}
	if r.text.WriteString(words); r.open {
		r.spaces.WriteString(after)
	} else {
		r.text.WriteString(after)
	}
}

// Tail returns the end of the text so far, without a closing mark. Unlike String, it copies nothing.
func (r *Runs) Tail() string {
	if r.spaces.Len() > 0 {
		return r.spaces.String()
	}
	return r.text.String()
}

// Len is about the size of the text.
func (r *Runs) Len() int { return r.text.Len() + r.spaces.Len() }

func (r *Runs) String() string {
	if !r.open {
		return r.text.String()
	}
	return r.text.String() + strikeMark + r.spaces.String()
}

// Strike marks a text as struck out, and adds the rest of its line, which may have marks of its own.
func Strike(text, rest string) string {
	r := Runs{Struck: true}
	r.Add(text)
	for i, run := range strings.Split(rest, strikeMark) {
		r.Struck = i%2 == 1
		r.Add(run)
	}
	return r.String()
}
