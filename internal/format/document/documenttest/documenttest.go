// Package documenttest builds small Office files for tests.
package documenttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Namespaces declares the prefixes w, a, p and r, for a root element.
const Namespaces = ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"` +
	` xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"` +
	` xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"` +
	` xmlns:r="` + relationTypes + `"`

const (
	relationTypes  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	sheetNamespace = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
)

// Parts has the contents of an archive's files by name.
type Parts map[string]string

// Zip packs the parts.
func (p Parts) Zip() []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(p[name]))
		}
		if err != nil {
			panic(err) // A buffer takes any write.
		}
	}
	if err := archive.Close(); err != nil {
		panic(err)
	}
	return data.Bytes()
}

// Relations is a .rels part, from pairs of a type and a target. The ids are r1, r2 and so on.
func Relations(pairs ...string) string {
	text := `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	for i := 0; i+1 < len(pairs); i += 2 {
		text += fmt.Sprintf(`<Relationship Id="r%d" Type="%s/%s" Target="%s"/>`, i/2+1, relationTypes, pairs[i], pairs[i+1])
	}
	return text + "</Relationships>"
}

// Docx is a Word file of the blocks that [Heading], [Paragraph] and [Table] return.
func Docx(blocks ...string) []byte { return DocxParts(blocks...).Zip() }

// DocxParts is [Docx] before it is packed.
func DocxParts(blocks ...string) Parts {
	return Parts{
		"[Content_Types].xml": contentTypes(override("word/document.xml", "wordprocessingml.document.main")),
		"_rels/.rels":         Relations("officeDocument", "word/document.xml"),
		"word/document.xml":   "<w:document" + Namespaces + "><w:body>" + strings.Join(blocks, "") + "</w:body></w:document>",
	}
}

// Heading is a Word heading. Levels count from 1.
func Heading(level int, title string) string {
	return fmt.Sprintf(`<w:p><w:pPr><w:outlineLvl w:val="%d"/></w:pPr>%s</w:p>`, level-1, Run(title))
}

// Paragraph is a Word paragraph.
func Paragraph(text string) string { return "<w:p>" + Run(text) + "</w:p>" }

// Run is text in a Word paragraph.
func Run(text string) string {
	return `<w:r><w:t xml:space="preserve">` + html.EscapeString(text) + "</w:t></w:r>"
}

// Table is a Word table.
func Table(rows ...[]string) string {
	var table strings.Builder
	for _, row := range rows {
		table.WriteString("<w:tr>")
		for _, cell := range row {
			table.WriteString("<w:tc>" + Paragraph(cell) + "</w:tc>")
		}
		table.WriteString("</w:tr>")
	}
	return "<w:tbl>" + table.String() + "</w:tbl>"
}

// Sheet is a sheet of a workbook. A cell that looks like a number is stored as one.
type Sheet struct {
	Name string
	Rows [][]string
}

// Xlsx is an Excel file.
func Xlsx(sheets ...Sheet) []byte { return XlsxParts(sheets...).Zip() }

// XlsxParts is [Xlsx] before it is packed. The sheets are xl/sheet1.xml and so on.
func XlsxParts(sheets ...Sheet) Parts {
	parts := Parts{"_rels/.rels": Relations("officeDocument", "xl/workbook.xml")}
	list, types := "", override("xl/workbook.xml", "spreadsheetml.sheet.main")
	var relations []string
	for i, sheet := range sheets {
		name := fmt.Sprintf("sheet%d.xml", i+1)
		list += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="r%[2]d"/>`, html.EscapeString(sheet.Name), i+1)
		types += override("xl/"+name, "spreadsheetml.worksheet")
		relations = append(relations, "worksheet", name)
		parts["xl/"+name] = "<worksheet" + sheetNamespace + "><sheetData>" + sheetRows(sheet.Rows) + "</sheetData></worksheet>"
	}
	parts["[Content_Types].xml"] = contentTypes(types)
	parts["xl/workbook.xml"] = "<workbook" + sheetNamespace + Namespaces + "><sheets>" + list + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = Relations(relations...)
	return parts
}

func sheetRows(rows [][]string) string {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString("<row>")
		for _, cell := range row {
			if n, err := strconv.ParseFloat(cell, 64); err == nil && strconv.FormatFloat(n, 'f', -1, 64) == cell {
				text.WriteString("<c><v>" + cell + "</v></c>")
			} else {
				text.WriteString(`<c t="inlineStr"><is><t>` + html.EscapeString(cell) + "</t></is></c>")
			}
		}
		text.WriteString("</row>")
	}
	return text.String()
}

func contentTypes(overrides string) string {
	return `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` + overrides + "</Types>"
}

func override(part, kind string) string {
	return `<Override PartName="/` + part + `" ContentType="application/vnd.openxmlformats-officedocument.` + kind + `+xml"/>`
}
