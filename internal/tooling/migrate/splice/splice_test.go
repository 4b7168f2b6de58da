package splice

import "testing"

func TestEditsNest(t *testing.T) {
	const source = "f(a, b);\nnext"
	call, a, b := Range{0, 7}, Range{2, 3}, Range{5, 6}
	for name, c := range map[string]struct {
		edit func(*Editor)
		want string
	}{
		"a quotation has its own edits": {func(e *Editor) {
			e.Replace(a, "A")
			e.Replace(call, "g(", b, ", ", a, ")")
		}, "g(b, A);\nnext"},
		"wrappers go around a replacement, the last outermost": {func(e *Editor) {
			e.Replace(a, "x(", a, ")")
			e.Replace(a, "A")
			e.Replace(a, "y(", a, ")")
		}, "f(y(x(A)), b);\nnext"},
		"the first replacement wins": {func(e *Editor) {
			e.Replace(a, "first")
			e.Replace(a, "second")
		}, "f(first, b);\nnext"},
		"insertions keep their order, outside a wrapper": {func(e *Editor) {
			e.Replace(a, "[", a, "]")
			e.Insert(2, "1")
			e.Insert(2, "2")
			e.Insert(3, "3")
		}, "f(12[a]3, b);\nnext"},
		"deletions overlap": {func(e *Editor) {
			e.Replace(Range{2, 5})
			e.Replace(Range{3, 6})
		}, "f();\nnext"},
		"a range from elsewhere moves with its edits": {func(e *Editor) {
			e.Replace(Range{9, 13}, call)
			e.Replace(call)
			e.Replace(b, "B")
		}, ";\nf(a, B)"},
	} {
		e := New(source)
		c.edit(e)
		if got := e.Apply().Text; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAResultKnowsWhereTheSourceWent(t *testing.T) {
	e := New("one\r\ntwo\r\nthree\r\n")
	two, three := Range{5, 8}, Range{10, 15}
	e.Insert(0, "zero\n")
	e.Replace(two, "2\n2")
	got := e.Apply()
	if want := "zero\r\none\r\n2\r\n2\r\nthree\r\n"; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
	if got.Kept(two) || !got.Kept(three) || got.Line(two.Start) != 3 || got.Line(three.Start) != 5 {
		t.Errorf("kept %t and %t, on lines %d and %d", got.Kept(two), got.Kept(three), got.Line(two.Start), got.Line(three.Start))
	}
}
