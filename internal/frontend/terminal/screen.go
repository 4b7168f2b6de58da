package terminal

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"iter"
	"mime"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/term"

	"github.com/elizago/elizago"
)

const (
	bold = "1"
	dim  = "2"
	red  = "31"
)

// Screen writes the agent's words to one stream and everything else to another,
// so that a pipe gets only the replies.
type Screen struct {
	in       *os.File
	out, log io.Writer
	colour   bool

	// editor is set for a conversation in a terminal, and lines otherwise.
	editor   *term.Terminal
	lines    *bufio.Reader
	complete func(line string) (string, bool)
	// prompting is set while the editor has the terminal.
	prompting atomic.Bool
}

// NewScreen uses the standard streams. Interactive allows a prompt, if they are a terminal.
func NewScreen(interactive, colour bool) *Screen {
	s := &Screen{in: os.Stdin, out: os.Stdout, log: os.Stderr, lines: bufio.NewReader(os.Stdin)}
	if interactive && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		s.colour = colour
		s.startEditor()
	}
	return s
}

// Interactive reports whether somebody is there to talk to.
func (s *Screen) Interactive() bool { return s.editor != nil }

// Write takes log lines, and keeps them from garbling the prompt.
func (s *Screen) Write(line []byte) (int, error) {
	s.emit(s.log, s.styled(dim, strings.TrimSuffix(string(line), "\n"))+"\n")
	return len(line), nil
}

func (s *Screen) emit(stream io.Writer, text string) {
	if s.prompting.Load() {
		stream = s.editor
	}
	_, _ = io.WriteString(stream, text) // There is no other place to report it.
}

// Harmless drops control characters, with which a model or a stranger could drive the terminal.
func Harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func (s *Screen) styled(style, text string) string {
	text = Harmless(text)
	if !s.colour || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (s *Screen) print(text string)   { s.emit(s.out, s.styled("", text)) }
func (s *Screen) aside(text string)   { s.emit(s.log, s.styled(dim, text)+"\n") }
func (s *Screen) problem(text string) { s.emit(s.log, s.styled(red, text)+"\n") }

func (s *Screen) greet(text string) {
	if s.editor != nil {
		s.aside(text)
	}
}

func (s *Screen) label(speaker string) string {
	if s.editor == nil {
		return ""
	}
	return s.styled(bold, speaker+"> ")
}

func (s *Screen) message(speaker string, content elizago.Content) {
	s.emit(s.out, s.label(speaker)+s.styled("", content.Text+describeAttachments(content))+"\n")
}

func (s *Screen) cite(content elizago.Content) {
	for _, source := range content.Sources {
		s.aside("  source: " + source.String())
	}
}

// unasked shows a message that answers no line of this run. A pipe gets only those that do.
func (s *Screen) unasked(speaker string, content elizago.Content) {
	if s.editor != nil {
		s.message(speaker, content)
	} else {
		s.aside(speaker + " also says: " + content.Text + describeAttachments(content))
	}
}

// save writes the bytes of a data: URL to a temporary file, and returns its path.
func save(link string) string {
	header, payload, _ := strings.Cut(link, ";base64,")
	data, err := base64.StdEncoding.DecodeString(payload)
	if err != nil || len(data) == 0 {
		return "(inline)"
	}
	extensions, _ := mime.ExtensionsByType(strings.TrimPrefix(header, "data:")) // An unknown type gets none.
	file, err := os.CreateTemp("", "elizago-*"+strings.Join(extensions[max(len(extensions)-1, 0):], ""))
	if err == nil {
		_, err = file.Write(data)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return "(not saved: " + err.Error() + ")"
	}
	return file.Name()
}

func describeAttachments(content elizago.Content) string {
	var text strings.Builder
	for _, attachment := range content.Attachments {
		link := attachment.URL
		if strings.HasPrefix(link, "data:") {
			link = save(link)
		}
		text.WriteString("\n[" + strings.TrimSpace(attachment.Title+" "+link) + "]")
	}
	return text.String()
}

// follow shows a turn as it happens. The failure of a direct call is that of the turn, and is left to the caller.
func (s *Screen) follow(speaker string, updates iter.Seq[elizago.Update], direct bool, redact func(string) string) {
	var draft strings.Builder
	endLine := func() {
		if draft.Len() > 0 {
			s.print("\n")
			draft.Reset()
		}
	}
	for update := range updates {
		switch step := update.Step; {
		case update.Kind == elizago.UpdateText:
			if draft.Len() == 0 {
				s.emit(s.out, s.label(speaker))
			}
			draft.WriteString(update.Text)
			s.print(update.Text)
		case update.Kind == elizago.UpdateReply && draft.Len() > 0 && draft.String() == update.Reply.Content.Text:
			s.print(describeAttachments(update.Reply.Content))
			endLine()
			s.cite(update.Reply.Content)
		case update.Kind == elizago.UpdateReply:
			endLine()
			s.message(speaker, update.Reply.Content)
			s.cite(update.Reply.Content)
		case update.Kind == elizago.UpdateHeld:
			endLine()
			s.aside("  waiting: " + update.Text)
		case step.Action == "REPLY" && step.Error == "":
		case update.Kind == elizago.UpdateActionStarted:
			endLine()
			s.aside(redact("  ▸ " + step.Action + " " + strings.TrimPrefix(string(step.Args), "{}")))
		case update.Kind == elizago.UpdateActionEnded && step.Uncertain:
			endLine()
			s.aside("  ? " + step.Action + ": " + step.Error)
		case update.Kind == elizago.UpdateActionEnded && step.Error != "" && !direct:
			endLine()
			s.aside("  ✗ " + step.Action + ": " + step.Error)
		}
	}
	endLine()
}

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
	line, err := Await(ctx, read)
	return strings.TrimSpace(line), err
}

// Await returns what read does, unless ctx ends first. A read of a terminal cannot be stopped, so it goes on.
func Await(ctx context.Context, read func() (string, error)) (string, error) {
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
		return r.line, r.err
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
