package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

func (s *Screen) startEditor() {
	s.editor = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{s.in, s.out}, "")
	s.editor.AutoCompleteCallback = func(line string, position int, key rune) (string, int, bool) {
		if key != '\t' || position != len(line) {
			return "", 0, false
		}
		completed, ok := s.complete(line)
		return completed, len(completed), ok
	}
}

// readLine returns a trimmed line, or [io.EOF] when the input or the operator is done.
func (s *Screen) readLine(ctx context.Context) (string, error) {
	read := s.readPiped
	if s.editor != nil {
		// Raw only at the prompt, so that Ctrl-C is a signal while a turn runs.
		restore, err := s.enterRawMode()
		if err != nil {
			return "", err
		}
		defer restore()
		read = s.readEdited
	}
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		line, err := read()
		done <- result{line, err}
	}()
	select {
	case r := <-done:
		return strings.TrimSpace(r.line), r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *Screen) readPiped() (string, error) {
	line, err := s.lines.ReadString('\n')
	if line != "" {
		return line, nil // The last line may have no end.
	}
	return "", err
}

func (s *Screen) enterRawMode() (restore func(), err error) {
	state, err := term.MakeRaw(int(s.in.Fd()))
	if err != nil {
		return nil, err
	}
	if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		_ = s.editor.SetSize(width, height) // It fails only if the terminal has gone.
	}
	s.editor.SetBracketedPasteMode(true)
	s.prompting.Store(true)
	return func() {
		s.prompting.Store(false)
		s.editor.SetBracketedPasteMode(false)
		_ = term.Restore(int(s.in.Fd()), state) // Likewise.
	}, nil
}

// readEdited takes pasted lines as one message, which Enter sends.
func (s *Screen) readEdited() (string, error) {
	s.editor.SetPrompt(s.styled(bold, "you> "))
	var lines []string
	for {
		line, err := s.editor.ReadLine()
		lines = append(lines, line)
		if !errors.Is(err, term.ErrPasteIndicator) {
			if err != nil {
				_, _ = io.WriteString(s.out, "\r\n") // The shell's prompt gets a line of its own.
			}
			return strings.Join(lines, "\n"), err
		}
		s.editor.SetPrompt(s.styled(bold, "...> "))
	}
}
