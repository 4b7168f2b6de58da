// Package console is how a command talks to the person who runs it: progress,
// warnings and questions, all on standard error.
package console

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

	"golang.org/x/term"
)

// errNoTerminal is the answer to a question that nobody is there to answer.
var errNoTerminal = errors.New("there is no terminal to ask in")

// Console writes to one stream.
type Console struct {
	out          io.Writer
	in           *bufio.Reader // nil without a terminal
	live, colour bool
}

// New returns the console of the process.
func New() *Console {
	c := To(os.Stderr)
	c.live = term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	c.colour = c.live && os.Getenv("NO_COLOR") == ""
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		c.in = bufio.NewReader(os.Stdin)
	}
	return c
}

// To returns a console that writes plain lines and asks nothing.
func To(out io.Writer) *Console { return &Console{out: out} }

const (
	red    = "31"
	green  = "32"
	yellow = "33"
	faint  = "2"
)

func (c *Console) paint(code, text string) string {
	if !c.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Say writes a line.
func (c *Console) Say(format string, args ...any) { fmt.Fprintf(c.out, format+"\n", args...) }

// Pass writes a line about something that went well.
func (c *Console) Pass(format string, args ...any) { c.Say(c.paint(green, "✓")+" "+format, args...) }

// Fail writes a line about something that did not.
func (c *Console) Fail(format string, args ...any) { c.Say(c.paint(red, "✗")+" "+format, args...) }

// Warn writes a line about something that should be looked at.
func (c *Console) Warn(format string, args ...any) { c.Say(c.paint(yellow, "!")+" "+format, args...) }

// Step shows that work is under way, and then how it went. Work must not use the console.
func (c *Console) Step(title string, work func() error) error {
	start, done := time.Now(), make(chan error, 1)
	go func() { done <- work() }()
	err := c.await(title, start, done)
	if took := time.Since(start); took >= time.Second {
		title += c.paint(faint, fmt.Sprintf(" (%.0fs)", took.Seconds()))
	}
	if err != nil {
		c.Fail("%s", title)
	} else {
		c.Pass("%s", title)
	}
	return err
}

// While shows that work is under way, and leaves it to the caller to say how it went.
func (c *Console) While(title string, work func()) {
	done := make(chan error)
	go func() {
		defer close(done)
		work()
	}()
	_ = c.await(title, time.Now(), done) // Nothing is sent.
}

func (c *Console) await(title string, start time.Time, done <-chan error) error {
	if !c.live {
		select {
		case err := <-done:
			return err
		case <-time.After(2 * time.Second): // A log then shows what takes long.
			c.Say("… %s", title)
			return <-done
		}
	}
	const clearLine = "\r\x1b[K"
	defer fmt.Fprint(c.out, clearLine)
	frames, tick := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Tick(100*time.Millisecond)
	for i := 0; ; i++ {
		fmt.Fprintf(c.out, "%s%c %s %s", clearLine, frames[i%len(frames)], title, c.paint(faint, fmt.Sprintf("%.0fs", time.Since(start).Seconds())))
		select {
		case err := <-done:
			return err
		case <-tick:
		}
	}
}

// CanAsk reports whether somebody is there to answer.
func (c *Console) CanAsk() bool { return c.in != nil }

// Ask returns a line of text, or standard if that is empty.
func (c *Console) Ask(question, standard string) (string, error) {
	if !c.CanAsk() {
		return "", errNoTerminal
	}
	if standard != "" {
		question += c.paint(faint, " ("+standard+")")
	}
	fmt.Fprint(c.out, question, ": ")
	line, err := c.in.ReadString('\n')
	if err != nil {
		return "", errors.New("the question was not answered")
	}
	return cmp.Or(strings.TrimSpace(line), standard), nil
}

// AskSecret is Ask without an echo.
func (c *Console) AskSecret(question string) (string, error) {
	if !c.CanAsk() {
		return "", errNoTerminal
	}
	fmt.Fprint(c.out, question, ": ")
	secret, err := term.ReadPassword(int(os.Stdin.Fd()))
	fmt.Fprintln(c.out)
	return strings.TrimSpace(string(secret)), err
}

// Choose asks until the answer begins exactly one of the choices. The first is the default.
func (c *Console) Choose(question string, choices ...string) (string, error) {
	for {
		answer, err := c.Ask(question+" ["+strings.Join(choices, ", ")+"]", choices[0])
		if err != nil {
			return "", err
		}
		matches := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, strings.ToLower(answer)) })
		if len(matches) == 1 {
			return matches[0], nil
		}
	}
}
