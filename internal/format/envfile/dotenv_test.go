package envfile

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// corpus refers to no variable that it defines.
var corpus = []string{
	"OPENAI_API_KEY=   # paste yours here\nNEXT=1",
	"KEY=\"ab$Defgh\"\nHASH=$2b$10$abc\nURL=${NOWHERE}/x",
	"A=a#b\nB=a #b\nC='a#b'#c\nD=\"a\" # \"b\"\nE=#\nF=a # b # c",
	"  A = spaced out  \n\tB\t=\t' kept '\t\nC=\u00a0x\u00a0",
	"export A=1\nexport  B='2'\nexport=3\nexport C\nexportD=4\nexport E: 5",
	"A: 1\nB:2\nC : 3\nD:\nE=swallowed\nhttp://example.com",
	"my-key=1\nCHARACTER.ADA.KEY=2\n9=3\nCAFÉ=4\nTWO WORDS=5\n=6\n$G=7\n[section]\n; note\n// note",
	`A="a\nb\rc\td\\e"` + "\n" + `B='a\nb'` + "\n" + `C=a\nb` + "\n" + `D="C:\new"`,
	`A="say \"hi\""` + "\n" + `B='it\'s'` + "\n" + `C="a"b"` + "\n" + `D={"k": "v"}` + "\n" + `E="{"k": "v"}"`,
	"A=`it's \"both\"`\nB=``\nC=''\nD=\"\"\nE=\"\nF='",
	"PEM=\"-----BEGIN\nA=inside\n# too\n-----END\"\nAFTER=1",
	"A=\"open\nB=2\nC=\"closed\"",
	"A='x' B='y'\nC=\"x\";\nD=“curly”",
	`A='C:\dir\'` + "\nB='x'\n" + `C="C:\dir\"`,
	"A=\n\n'on a later line'\nB\n=2",
	"A=1\nA=2\nB==\nC=a=b",
	"A=1\r\nB=\"x\r\ny\"\r\nC=3\rD=4",
	"<<<<<<< HEAD\nA=1\n=======\nA=2\n>>>>>>> theirs",
}

// generate makes a file of what matters to the grammar, mostly in the shape of assignments.
func generate(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var text strings.Builder
	for range 1 + random.IntN(5) {
		quote := pick("", "", `"`, `"`, "'", "`")
		text.WriteString(pick("", "", "", " ", "export ", "#", "\uFEFF") + pick("A", "B", "c.d-e", "export", "é", ""))
		text.WriteString(pick("=", "=", "=", " = ", ": ", ":", "") + quote)
		for range random.IntN(5) {
			text.WriteString(pick("x", "n", "é", " ", "\t", "\u00a0", "\u0085", "#", "=", `"`, "'", "`", `\`, `\n`, `\r`, "x$NOWHERE", "\n", "\r\n"))
		}
		text.WriteString(pick(quote, quote, quote, "") + pick("", "", " ", " # note") + pick("\n", "\n", "\r\n", "\r", "\n\n"))
	}
	return text.String()
}

// byDotenv returns what Node's package reads from each file.
func byDotenv(t *testing.T, files []string) (variables []map[string]string) {
	const tools = "../../../e2e/tools"
	if _, err := os.Stat(tools + "/node_modules/dotenv"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install Node, and run npm ci in e2e/tools, to run this test")
	}
	input, err := json.Marshal(files)
	check(t, err)
	node := exec.Command("node", "-p", `JSON.stringify(JSON.parse(fs.readFileSync(0)).map(text => require("dotenv").parse(text)))`)
	node.Dir, node.Stdin, node.Stderr = tools, bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	check(t, err)
	check(t, json.Unmarshal(output, &variables))
	if len(variables) != len(files) {
		t.Fatalf("dotenv read %d of %d files", len(variables), len(files))
	}
	return variables
}

// hasOurEscapes finds the one form that we read otherwise on purpose.
func hasOurEscapes(text string) bool {
	for i := range text {
		if value, _, ok := cutEscaped(text[i:]); ok && strings.ContainsAny(value, "\\\"`$") {
			return true
		}
	}
	return false
}

func TestFilesReadAsInDotenv(t *testing.T) {
	files, random := slices.Clone(corpus), rand.New(rand.NewPCG(1, 2))
	for len(files) < 20_000 {
		if text := generate(random); !hasOurEscapes(text) {
			files = append(files, text)
		}
	}
	for i, want := range byDotenv(t, files) {
		if got, err := evaluate(Name, files[i], nothingOutside); err != nil || !maps.Equal(got.Variables, want) {
			t.Fatalf("%q\n got %q, %v\nwant %q", files[i], got.Variables, err, want)
		}
	}
}

func TestDotenvReadsWhatWeWrite(t *testing.T) {
	values := []string{"", "sk-1", " a # b ", "$B", `{"k":"v\n"}`, `C:\dir\`, "it's", "-----BEGIN\r\nkey\n-----END"}
	var files []string
	for _, value := range values {
		line, err := assignment("A", value)
		check(t, err)
		files = append(files, line+"\nB='#'\n")
	}
	for i, got := range byDotenv(t, files) {
		if got["A"] != values[i] || got["B"] != "#" {
			t.Errorf("%q gave %q", files[i], got)
		}
	}
}
