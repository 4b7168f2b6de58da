package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// slides is a presentation whose files are numbered against its order.
func slides(shapes ...string) documenttest.Parts {
	parts := documenttest.Parts{"_rels/.rels": documenttest.Relations("officeDocument", "ppt/presentation.xml")}
	list, relations := "", []string{}
	for i, slide := range shapes {
		name := fmt.Sprintf("slide%d.xml", len(shapes)-i)
		parts["ppt/"+name] = "<p:sld><p:cSld><p:spTree>" + slide + "</p:spTree></p:cSld></p:sld>"
		list, relations = list+fmt.Sprintf(`<p:sldId id="%d" r:id="r%d"/>`, 256+i, i+1), append(relations, "slide", name)
	}
	parts["ppt/presentation.xml"] = "<p:presentation><p:sldIdLst>" + list + "</p:sldIdLst></p:presentation>"
	parts["ppt/_rels/presentation.xml.rels"] = documenttest.Relations(relations...)
	return parts
}

func shape(role, text string) string {
	if role != "" {
		role = `<p:nvSpPr><p:nvPr><p:ph type="` + role + `"/></p:nvPr></p:nvSpPr>`
	}
	return "<p:sp>" + role + "<p:txBody><a:p><a:r><a:t>" + text + "</a:t></a:r></a:p></p:txBody></p:sp>"
}

func slideExamples() []example {
	picture := func(inches int) string {
		return fmt.Sprintf(`<p:pic><p:spPr><a:xfrm><a:ext cx="%d" cy="%[1]d"/></a:xfrm></p:spPr></p:pic>`, inches*914400)
	}
	linked := slides(`<p:graphicFrame><dgm:relIds r:dm="r1"/></p:graphicFrame><p:graphicFrame><c:chart r:id="r2"/></p:graphicFrame>`)
	linked["ppt/_rels/slide1.xml.rels"] = documenttest.Relations("diagramData", "data.xml", "chart", "chart.xml", "notesSlide", "../notes.xml")
	linked["ppt/data.xml"] = "<dgm:dataModel><dgm:t><a:p><a:r><a:t>Moor</a:t></a:r></a:p></dgm:t></dgm:dataModel>"
	linked["ppt/chart.xml"] = `<c:chartSpace><c:title><a:p><a:t>Calls</a:t></a:p></c:title><c:ser><c:tx><c:v>Boats</c:v></c:tx>` +
		`<c:cat><c:numCache><c:formatCode>mmm yy</c:formatCode><c:pt idx="0"><c:v>45324</c:v></c:pt></c:numCache></c:cat>` +
		`<c:val><c:numCache><c:pt idx="0"><c:v>7</c:v></c:pt></c:numCache></c:val></c:ser></c:chartSpace>`
	linked["notes.xml"] = "<p:notes>" + shape("body", "Speak up") + shape("sldNum", "1") + "</p:notes>"
	hidden := slides(shape("", "no"), shape("", "a"))
	hidden["ppt/slide2.xml"] = strings.Replace(hidden["ppt/slide2.xml"], "<p:sld>", `<p:sld show="0">`, 1)
	step := `<a:p><a:pPr><a:buAutoNum type="alphaLcPeriod"/></a:pPr><a:r><a:t>Row</a:t></a:r></a:p>`

	return []example{
		{"order and titles", "a.pptx", pack(slides("<p:grpSp>"+shape("", "a")+"</p:grpSp>"+shape("title", "Fees")+shape("ftr", "Port"),
			shape("", "b")+shape("ftr", "Port")+shape("sldNum", "2"), shape("ctrTitle", "End"))), "<slide 1: Fees>a\n\nPort\n<slide 2>b\n<slide 3: End>End"},
		{"numbers", "a.pptx", pack(slides("<p:sp><p:txBody>" + step + step + "</p:txBody></p:sp>")), "<slide 1>a. Row\nb. Row"},
		{"diagram, chart and notes", "a.pptx", pack(linked), "<slide 1>Moor\n\nCalls\n\nChart | Boats\n2024-02 | 7\n\nNotes: Speak up"},
		{"struck out", "a.pptx", pack(slides(`<p:sp><p:txBody><a:p><a:r><a:rPr strike="sngStrike"/><a:t>5</a:t></a:r><a:r><a:rPr strike="dblStrike"/><a:t>0 </a:t></a:r>` +
			`<a:r><a:t>30</a:t></a:r><a:r><a:rPr strike="noStrike"/><a:t> euros</a:t></a:r></a:p></p:txBody></p:sp>`)), "<slide 1>~~50~~ 30 euros"},
		{"hidden slide", "a.pptx", pack(hidden), "<slide 2>a\n!slide 1: " + passage.Hidden},
		{"pictures", "a.pptx", pack(slides(picture(1), picture(1), shape("title", "Logo")+picture(1), shape("title", "Map")+picture(6), picture(1))),
			"<slide 3: Logo>Logo\n<slide 4: Map>Map\n!slides 1 to 2, slide 5: " + passage.OnlyPictures + ". slide 4: " + passage.LargePicture},
	}
}

func TestSlides(t *testing.T) { checkExamples(t, slideExamples()) }
