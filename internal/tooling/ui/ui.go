// Package ui is how a command talks to the person who runs it: progress,
// warnings and questions, all on standard error.
package ui

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"
)

// errNoTerminal is the answer to a question that nobody is there to answer.
var errNoTerminal = errors.New("there is no terminal to ask in")

// UI writes to one stream.
type UI struct {
	out          io.Writer
	in           *bufio.Reader // nil without a terminal
	live, colour bool
}

// New returns the console of the process.
func New() *UI {
	u := To(os.Stderr)
	u.live = term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	u.colour = u.live && os.Getenv("NO_COLOR") == ""
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		u.in = bufio.NewReader(os.Stdin)
	}
	return u
}

// To returns a console that writes plain lines and asks nothing.
func To(out io.Writer) *UI { return &UI{out: out} }

const (
	red    = "31"
	green  = "32"
	yellow = "33"
	faint  = "2"
)

func (u *UI) paint(code, text string) string {
	if !u.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Say writes a line.
func (u *UI) Say(format string, args ...any) { fmt.Fprintf(u.out, format+"\n", args...) }

// Pass writes a line about something that went well.
func (u *UI) Pass(format string, args ...any) { u.Say(u.paint(green, "✓")+" "+format, args...) }

// Fail writes a line about something that did not.
func (u *UI) Fail(format string, args ...any) { u.Say(u.paint(red, "✗")+" "+format, args...) }

// Warn writes a line about something that should be looked at.
func (u *UI) Warn(format string, args ...any) { u.Say(u.paint(yellow, "!")+" "+format, args...) }

// Step shows that work is under way, and then how it went. Work must not use the console.
func (u *UI) Step(title string, work func() error) error {
	var err error
	start := time.Now()
	u.While(title, func() { err = work() })
	if took := time.Since(start); took >= time.Second {
		title += u.paint(faint, fmt.Sprintf(" (%.0fs)", took.Seconds()))
	}
	if err != nil {
		u.Fail("%s", title)
	} else {
		u.Pass("%s", title)
	}
	return err
}

// While shows that work is under way, and leaves it to the caller to say how it went.
func (u *UI) While(title string, work func()) {
	start, done := time.Now(), make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	if !u.live {
		select {
		case <-done:
		case <-time.After(2 * time.Second): // A log then shows what takes long.
			u.Say("… %s", title)
			<-done
		}
		return
	}
	const clearLine = "\r\x1b[K"
	defer fmt.Fprint(u.out, clearLine)
	frames, tick := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Tick(100*time.Millisecond)
	for i := 0; ; i++ {
		fmt.Fprintf(u.out, "%s%c %s %s", clearLine, frames[i%len(frames)], title, u.paint(faint, fmt.Sprintf("%.0fs", time.Since(start).Seconds())))
		select {
		case <-done:
			return
		case <-tick:
		}
	}
}

// CanAsk reports whether somebody is there to answer.
func (u *UI) CanAsk() bool { return u.in != nil }

// Ask returns a line of text, or standard if that is empty.
func (u *UI) Ask(question, standard string) (string, error) {
	if !u.CanAsk() {
		return "", errNoTerminal
	}
	if standard != "" {
		question += u.paint(faint, " ("+standard+")")
	}
	fmt.Fprint(u.out, question, ": ")
	line, err := u.in.ReadString('\n')
	if err != nil {
		return "", errors.New("the question was not answered")
	}
	return cmp.Or(strings.TrimSpace(line), standard), nil
}

// AskSecret is Ask without an echo.
func (u *UI) AskSecret(question string) (string, error) {
	if !u.CanAsk() {
		return "", errNoTerminal
	}
	fmt.Fprint(u.out, question, ": ")
	secret, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(u.out)
	return strings.TrimSpace(string(secret)), err
}

// Choose asks until the answer begins exactly one of the choices. The first is the default.
func (u *UI) Choose(question string, choices ...string) (string, error) {
	for {
		answer, err := u.Ask(question+" ["+strings.Join(choices, ", ")+"]", choices[0])
		if err != nil {
			return "", err
		}
		matches := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, strings.ToLower(answer)) })
		if len(matches) == 1 {
			return matches[0], nil
		}
	}
}

// Text makes a stranger's text safe to print, by dropping what would steer a terminal.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

// Line is Text on one line.
func Line(text string) string { return strings.Join(strings.Fields(Text(text)), " ") }
