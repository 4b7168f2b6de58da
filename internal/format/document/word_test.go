package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// docx is a Word file with a body, and with more parts from pairs of a kind and their contents.
func docx(body string, pairs ...string) documenttest.Parts {
	parts := documenttest.DocxParts(body)
	var relations []string
	for i := 0; i < len(pairs); i += 2 {
		name := fmt.Sprintf("part%d.xml", i)
		parts["word/"+name] = "<w:part>" + pairs[i+1] + "</w:part>"
		relations = append(relations, pairs[i], name)
	}
	parts["word/_rels/document.xml.rels"] = documenttest.Relations(relations...)
	return parts
}

func wordExamples() []example {
	run, plain := documenttest.Run, documenttest.Paragraph
	with := func(properties, text string) string {
		return "<w:p><w:pPr>" + properties + "</w:pPr>" + run(text) + "</w:p>"
	}
	styled := func(properties, text string) string {
		return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
	}
	item := func(list, depth int, text string) string {
		return with(fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, depth, list), text)
	}
	level := func(depth int, format, pattern string) string {
		return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val=%q/><w:lvlText w:val=%q/></w:lvl>`, depth, format, pattern)
	}
	picture := func(inches int) string {
		return fmt.Sprintf(`<w:p><w:r><w:drawing><wp:extent cx="%d" cy="%[1]d"/><pic:pic/></w:drawing></w:r></w:p>`, inches*914400)
	}
	cell := func(properties, text string) string {
		return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + plain(text) + "</w:tc>"
	}
	box := "<w:txbxContent>" + plain("Boxed") + "</w:txbxContent>"
	strict := docx(with(`<w:pStyle w:val="H"/>`, "Fees"), "styles", `<w:style w:styleId="H"><w:name w:val="heading 1"/></w:style>`)
	for name, text := range strict {
		strict[name] = strings.ReplaceAll(text, "schemas.openxmlformats.org", "purl.oclc.org/ooxml")
	}
	cut := docx("")
	cut["word/document.xml"] = "<w:document><w:body>" + plain("Tide") + "<w:p><w:r"

	return []example{
		{"headings", "a.docx", pack(docx(
			with(`<w:pStyle w:val="berschrift1"/>`, "Port")+with(`<w:pStyle w:val="Own"/>`, "Fees")+plain("a")+documenttest.Heading(2, "Hours")+plain("b"),
			"styles", `<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>`+
				`<w:style w:styleId="Base"><w:basedOn w:val="Own"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>`+
				`<w:style w:styleId="Own"><w:basedOn w:val="Base"/></w:style>`)), "<Port > Fees>a\n<Port > Hours>b"},
		{"strict", "a.docx", pack(strict), "<Fees>Fees"},
		{"lists", "a.docx", pack(docx(item(1, 0, "a")+item(1, 1, "b")+item(1, 1, "c")+item(1, 2, "d")+item(1, 0, "e")+item(1, 1, "f")+item(2, 0, "g"),
			"numbering", `<w:abstractNum w:abstractNumId="0">`+level(0, "upperRoman", "%1.")+level(1, "lowerLetter", "%1.%2)")+level(2, "bullet", "o")+
				`</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`+
				`<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>`)),
			"<>I. a\n  I.a) b\n  I.b) c\n    - d\nII. e\n  II.a) f\nIX. g"},
		{"tracked changes", "a.docx", pack(docx(with("<w:rPr><w:del/></w:rPr>", "The fee ") + "<w:p><w:del><w:r><w:delText>was 4</w:delText></w:r></w:del>" +
			"<w:moveFrom>" + run("moved") + "</w:moveFrom><w:ins>" + run("is 5") + "</w:ins></w:p>")), "<>The fee is 5"},
		{"struck out", "a.docx", pack(docx("<w:p>"+run("Fee is")+styled("<w:strike/>", " 500")+run(" ")+styled(`<w:strike w:val="0"/><w:dstrike/>`, "or 400 ")+
			styled(`<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>`, "300 ")+styled(`<w:rStyle w:val="Old"/>`, "marks")+
			styled(`<w:rStyle w:val="Old"/><w:strike w:val="0"/>`, " euros")+"</w:p>"+with(`<w:pStyle w:val="Gone"/>`, "In cash")+with("<w:rPr><w:strike/></w:rPr>", "By card"),
			"styles", `<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style><w:style w:styleId="Old"><w:basedOn w:val="Gone"/></w:style>`)),
			"<>Fee is ~~500 or 400~~ 300 ~~marks~~ euros\n\n~~In cash~~\n\nBy card"},
		{"text box", "a.docx", pack(docx("<w:p><w:r><mc:AlternateContent><mc:Choice><w:drawing>" + box + "</w:drawing></mc:Choice>" +
			"<mc:Fallback><w:pict>" + box + "</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>")), "<>Boxed"},
		{"signs", "a.docx", pack(docx("<w:p>" + run("10") + `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>` + run(" ") +
			`<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g </w:t><w:instrText>PAGE</w:instrText></w:r>` +
			"<m:f><m:num><m:t>a+b</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></w:p>")), "<>10^3 μg (a+b)/2"},
		{"notes", "a.docx", pack(docx("<w:p>"+run("Fee")+`<w:r><w:footnoteReference w:id="7"/><w:endnoteReference w:id="7"/><w:commentReference w:id="0"/></w:r></w:p>`,
			"footnotes", `<w:footnote w:id="3">`+plain("Deleted")+`</w:footnote><w:footnote w:id="7">`+plain(" In cash")+"</w:footnote>",
			"endnotes", `<w:endnote w:id="7">`+plain("Or fish")+"</w:endnote>",
			"comments", `<w:comment w:id="0" w:author="Ann">`+plain("Too low")+"</w:comment>",
			"header", plain("Draft"), "header", plain("Draft"), "footer", plain("2"))),
			"<>Fee[footnote 1][endnote 1][comment 1]\n<Footnotes>[footnote 1] In cash\n<Endnotes>[endnote 1] Or fish\n" +
				"<Comments>[comment 1] Ann: Too low\n<Headers and footers>Draft"},
		{"merged cells", "a.docx", pack(docx("<w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr>" + cell("", "Port") + cell("", "Boat") + cell("", "Owner") + "</w:tr>" +
			"<w:tr>" + cell(`<w:vMerge w:val="restart"/>`, "Skarv") + cell(`<w:gridSpan w:val="2"/>`, "None") + "</w:tr>" +
			"<w:tr>" + cell("<w:vMerge/>", "") + cell("", "Tern") + cell("", "Ann") + "</w:tr></w:tbl>")),
			"<>Port | Boat | Owner\nPort: Skarv | Boat: None\nPort: Skarv | Boat: Tern | Owner: Ann"},
		{"a logo", "a.docx", pack(docx(picture(1) + plain("Tide"))), "<>Tide"},
		{"a scan", "a.docx", pack(docx(picture(8) + plain("Tide"))), "<>Tide\n!" + passage.LargePicture},
		{"only pictures", "a.docx", pack(docx(picture(1))), "!" + passage.OnlyPictures},
		{"what is left out", "a.docx", pack(docx("<w:p><w:r><w:object><o:OLEObject/></w:object></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>no</w:t></w:r></w:p>")),
			"!" + passage.EmbeddedObject + ". " + passage.HiddenText},
		{"damage", "a.docx", pack(cut), "<>Tide\n!a part of it is damaged, so text may be missing"},
	}
}

func TestWord(t *testing.T) { checkExamples(t, wordExamples()) }
