package document

import (
	"testing"

	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/passage"
)

func odf(styles, body string) string {
	return pack(documenttest.Parts{
		"META-INF/manifest.xml": "<manifest:manifest/>",
		"content.xml": "<office:document-content><office:automatic-styles>" + styles + "</office:automatic-styles>" +
			"<office:body>" + body + "</office:body></office:document-content>",
	})
}

func odfCell(attributes, text string) string {
	return "<table:table-cell " + attributes + "><text:p>" + text + "</text:p></table:table-cell>"
}

func openDocumentExamples() []example {
	item := func(text, inner string) string {
		return "<text:list-item><text:p>" + text + "</text:p>" + inner + "</text:list-item>"
	}
	frame := func(class, text string) string {
		return `<draw:frame presentation:class="` + class + `"><draw:text-box><text:p>` + text + "</text:p></draw:text-box></draw:frame>"
	}
	const struck = `<style:style style:name="S"><style:text-properties style:text-line-through-style="solid"/></style:style><style:style style:name="Heir" style:parent-style-name="S"/>` +
		`<style:style style:name="Live" style:parent-style-name="S"><style:text-properties style:text-line-through-style="none"/></style:style>`
	return []example{
		{"text", "a.odt", odf(`<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>`+
			`<text:list-level-style-bullet text:level="2"/></text:list-style>`,
			`<office:text><text:tracked-changes><text:p>no</text:p></text:tracked-changes><text:h text:outline-level="2">Fees</text:h>`+
				`<text:p>a<text:s/><text:span>b</text:span><text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>In cash</text:p></text:note-body></text:note>`+
				`<office:annotation><dc:creator>Ann</dc:creator><text:p>Why?</text:p></office:annotation></text:p>`+
				`<text:list text:style-name="L">`+item("c", "<text:list>"+item("d", "")+"</text:list>")+item("e", "")+"</text:list></office:text>"),
			"<Fees>a b[footnote 1]\n\n1. c\n  - d\n2. e\n<Notes>[footnote 1] In cash\n\nComment: Ann: Why?"},
		{"sheets", "a.ods", odf(`<style:style style:name="H"><style:table-properties table:display="false"/></style:style>`,
			`<office:spreadsheet><table:table table:name="A"><table:table-row table:number-rows-repeated="2">`+
				odfCell(`office:date-value="2024-02-01"`, "01/02/24")+odfCell(`table:number-columns-repeated="2"`, "5%")+
				`<table:table-cell table:formula="of:=1"/><table:table-cell table:number-columns-repeated="16380"/></table:table-row>`+
				`<table:table-row table:number-rows-repeated="1048574"><table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>`+
				`<table:table table:name="Pay" table:style-name="H"/></office:spreadsheet>`),
			"<sheet A>2024-02-01 | 5% | 5%\n2024-02-01 | 5% | 5%\n!sheet A: " + passage.NoValues + ". sheet Pay: " + passage.Hidden},
		{"struck out", "a.odt", odf(struck, `<office:text><text:p>Fee<text:span text:style-name="S"> 500</text:span><text:s/><text:span text:style-name="Heir">net </text:span>300</text:p>`+
			`<text:p text:style-name="S">In <text:span text:style-name="Live">any</text:span> cash</text:p></office:text>`), "<>Fee ~~500 net~~ 300\n\n~~In~~ any ~~cash~~"},
		{"struck cells", "a.ods", odf(struck, `<office:spreadsheet><table:table table:name="A"><table:table-row>`+odfCell(`table:style-name="S"`, "500")+
			odfCell(`table:style-name="S" office:date-value="2024-02-01"`, "1/2")+odfCell("", "300")+"</table:table-row></table:table></office:spreadsheet>"),
			"<sheet A>~~500~~ | ~~2024-02-01~~ | 300"},
		{"slides", "a.odp", odf("", "<office:presentation><draw:page>"+frame("outline", "a")+frame("title", "Fees")+
			"<presentation:notes>"+frame("notes", "Speak up")+"</presentation:notes></draw:page>"+
			"<draw:page><draw:frame><draw:image/></draw:frame></draw:page></office:presentation>"),
			"<slide 1: Fees>a\n\nNotes: Speak up\n!slide 2: " + passage.OnlyPictures},
	}
}

func TestOpenDocument(t *testing.T) {
	checkExamples(t, openDocumentExamples())
	checkRefusals(t, []refusal{{"a.odt", pack(documenttest.Parts{"META-INF/manifest.xml": "<m><manifest:encryption-data/></m>", "content.xml": "\x01"}), "password"}})
}
