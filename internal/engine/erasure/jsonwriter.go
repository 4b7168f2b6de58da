package erasure

import (
	"bufio"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// jsonWriter writes a document that need not fit in memory, with a line for each record. After an error it writes nothing.
type jsonWriter struct {
	out    *bufio.Writer
	redact func([]byte) []byte
	// separator is due before the next entry.
	separator string
	err       error
}

func (w *jsonWriter) try(work func() error) {
	if w.err == nil {
		if err := work(); w.err == nil {
			w.err = err
		}
	}
}

func (w *jsonWriter) write(text string) {
	w.try(func() error {
		_, err := w.out.WriteString(text)
		return err
	})
	w.separator = ",\n"
}

func (w *jsonWriter) enclose(open, end string, fill func()) {
	w.write(w.separator + open)
	w.separator = ""
	fill()
	w.write(end)
}

func (w *jsonWriter) object(fill func()) { w.enclose("{", "}", fill) }

func (w *jsonWriter) list(name string, fill func()) {
	w.key(name)
	w.enclose("[", "]", fill)
}

// key takes a name that needs no escapes.
func (w *jsonWriter) key(name string) {
	w.write(w.separator + `"` + name + `": `)
	w.separator = ""
}

func (w *jsonWriter) value(value any) {
	w.try(func() error {
		doc, err := jsonx.Marshal(value)
		if err == nil {
			w.write(w.separator + string(w.redact(doc)))
		}
		return err
	})
}

func (w *jsonWriter) field(name string, value any) {
	w.key(name)
	w.value(value)
}

// fieldOf writes a list, and never null.
func fieldOf[T any](w *jsonWriter, name string, items []T) {
	w.list(name, func() {
		for _, item := range items {
			w.value(item)
		}
	})
}
