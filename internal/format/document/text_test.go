package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

func TestText(t *testing.T) {
	checkExamples(t, []example{
		{"Windows", "a.txt", "\ufeffone\r\ntwo", "<>one\ntwo"},
		{"invisible characters", "a.txt", "light\u00adhouse\u00a0cafe\u0301", "<>lighthouse café"},
		{"right to left", "a.txt", "المنارة تدور 12 مرة\nשלום עולם", "<>المنارة تدور 12 مرة\nשלום עולם"},
		{"empty", "a.txt", " \n", "!it has no text"},
		{"colored log", "a.log", "\x1b[31mFATAL\x1b[0m no fuel", "<>FATAL no fuel"},
		{"prose with commas", "a.txt", "One, two, three\nFour, five, six\nSeven, eight, nine", "<>One, two, three\nFour, five, six\nSeven, eight, nine"},
		{"headings", "a.md", "intro\n# A\n## B ##\nb\n## C#\n#tag\n\nD\n===\nd\n# Last", "<>intro\n<A > B>b\n<A > C#>#tag\n<D>d\n<Last>Last"},
		{"code block", "a.md", "```sh\n# comment\n```\n# A\na", "<>```sh\n# comment\n```\n<A>a"},
		{"front matter", "a.md", "---\nk: v\n# note\n---\ntext", "<>---\nk: v\n# note\n---\ntext"},
		{"Markdown table", "a.md", "| a | b | c |\n|---|:-:|---|\n| x \\| y | | z |\n\nend", "<>a | b | c\na: x | y | c: z\n\nend"},
		{"JSON", "a.json", `{"name":"caf\u00e9","tags":["a",{"b":null}],"none":{}}`, "<>name: \"café\"\ntags: [\"a\", {b: null}]\nnone: {}"},
		{"invalid JSON", "a.json", "{\n  // why\n  \"a\": 1,\n}", "<>{\n  // why\n  \"a\": 1,\n}"},
		{"JSON lines", "a.jsonl", "{\"a\":1}\n\n{cut", "<>{a: 1}\n{cut"},
		{"code", "a.py", "def f():\n\n\n    return 1\n", "<>def f():\n\n    return 1"},
	})
}

func TestHTML(t *testing.T) {
	const scripted = "\n!the page has little or no text of its own, and what its scripts or frames show is not read"
	prose := strings.Repeat("The tide is in. ", 9) + "Moor."
	checkExamples(t, []example{
		{"page", "a.html", `<title>Port</title><nav>Home</nav><script>x("<p>")</script><h2>Fees<br>due</h2><p>Tw<b>el</b>ve &amp;
			<i>more</i><p hidden>no<p>10<sup>2</sup> <img alt="a crane"><pre>x  y</pre>`, "<Port > Fees due>Twelve & more\n\n10^2 a crane\n\nx  y" + scripted},
		{"struck out", "a.html", `Fee<del> 40 </del> <s>or <b>35</b></s> <ins>30</ins><strike><p>a<p>b</p></strike><i style="text-decoration: line-through">c</i><s> </s>d`,
			"<>Fee ~~40 or 35~~ 30\n\n~~a~~\n\n~~b~~\n\n~~c~~ d"},
		{"struck out and never closed", "a.html", "<p><s>a</p><p>b", "<>~~a~~\n\nb"},
		{"lists", "a.html", "<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "<>3. a\n- b\n4. c"},
		{"stray and missing end tags", "a.html", "<div hidden><div>no</div>no</div></p><b><p>a</b>b<h1>C</h2>d", "<>ab\n<C>d"},
		{"empty elements of XHTML", "a.xhtml", "<title/><script src='a'/><p>a</p>", "<>a" + scripted},
		{"merged cells", "a.html", "<table><tr><th>Port<th>Boat<th>Fee<tr><td rowspan=2>Skarv<td>Tern<td>4<tr><td>Gull<td>5</table>",
			"<>Port | Boat | Fee\nPort: Skarv | Boat: Tern | Fee: 4\nPort: Skarv | Boat: Gull | Fee: 5"},
		{"tiers and loose signs", "a.html", "<table><thead><tr><td><td colspan=4>Sales<tr><td>Port<td colspan=2>May<td colspan=2>June</thead>" +
			"<tr><td>Skarv<td>$<td>4<td>(5<td>)</table>", "<>Port | Sales May | Sales June\nPort: Skarv | Sales May: $4 | Sales June: (5)"},
		{"table in a layout", "a.html", "<table><tr><td>menu<td><table><tr><th>a<th>b<tr><td>1<td>2</table><h1>End</h1>text</table>",
			"<>menu\n\na | b\n1 | 2\n<End>text"},
		{"wrong charset", "a.html", "<meta charset=utf-8>caf\xe9", "<>caf\ufffd\n!some characters are not in the file's charset, and are shown as \ufffd"},
		{"only scripts", "a.html", "<title>App</title><script src=a.js></script>", "<App>App" + scripted},
		{"scripts and next to no text", "a.html", "<div>Loading...</div><script src=a.js></script>", "<>Loading..." + scripted},
		{"scripts and text", "a.html", "<script src=a.js></script>" + prose, "<>" + prose},
		{"data in a script", "a.html", "<script type=application/ld+json>{}</script>Closed", "<>Closed"},
	})
}

func TestLongDataAndCodeKeepTheirPath(t *testing.T) {
	repeat := func(format string) string {
		text := ""
		for i := range 200 {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	tests := []struct{ name, data, line, heading string }{
		{"a.json", `{"ports":[1,{"name":"Skarv","berths":[` + repeat(`{"berth":%d},`) + `0]}]}`, "{berth: 150}", "ports > item 2 (Skarv) > berths"},
		{"a.jsonl", "{}\n{" + repeat(`"berth%d":"free",`) + `"id":7}`, `berth150: "free"`, "record 2 (7)"},
		{"a.yaml", "ports:\n- name: Skarv\n  berths:\n" + repeat("    berth%d: free\n"), "    berth150: free", "ports > name: Skarv > berths"},
		{"a.toml", "[other]\n[ports.skarv]\n" + repeat("berth%d = 1\n"), "berth150 = 1", "ports.skarv"},
		{"a.xml", "<port name='Skarv'>\n" + repeat("  <berth>%d</berth>\n"), "  <berth>150</berth>", "<port name='Skarv'>"},
		{"a.py", "class Port:\n" + repeat("    # A berth.\n    def berth%d():\n        pass\n\n"), "    # A berth.\n    def berth150():\n        pass", "class Port"},
		{"a.log", repeat("Line %d. It has two sentences\n"), "Line 150. It has two sentences", ""},
	}
	for _, test := range tests {
		p := passageWith(t, mustRead(t, test.name, test.data), test.line)
		if p.Heading != test.heading || p.Overlap != 0 || !strings.Contains("\n"+p.Text+"\n", "\n"+test.line+"\n") {
			t.Errorf("%s: got %+v, want whole lines under %q", test.name, p, test.heading)
		}
	}
}

func passageWith(t *testing.T, d elizago.Document, text string) elizago.Passage {
	t.Helper()
	for _, p := range d.Passages {
		if strings.Contains(p.Text, text) {
			return p
		}
	}
	t.Fatalf("no passage has %q in:\n%.2000s", text, show(d))
	return elizago.Passage{}
}
