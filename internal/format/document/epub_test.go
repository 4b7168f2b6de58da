package document

import (
	"testing"

	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// book has one part that is encrypted.
func book(encrypted string) string {
	return pack(documenttest.Parts{
		"META-INF/container.xml":  `<container><rootfiles><rootfile full-path="book/all.opf"/></rootfiles></container>`,
		"META-INF/encryption.xml": `<encryption><CipherReference URI="` + encrypted + `"/></encryption>`,
		"book/all.opf": `<package><metadata><dc:title>Tides</dc:title></metadata><manifest><item id="a" href="a.xhtml"/><item id="b" href="b%20c.xhtml"/>` +
			`<item id="cover" href="cover.xhtml"/><item id="map" href="map.xhtml"/><item id="lost" href="lost.xhtml"/></manifest>` +
			`<spine><itemref idref="cover"/><itemref idref="b"/><itemref idref="a"/><itemref idref="map"/><itemref idref="lost"/></spine></package>`,
		"book/cover.xhtml": `<img src="cover.png"/>`,
		"book/map.xhtml":   `<svg><image/></svg>`,
		"book/a.xhtml":     "<title>a.xhtml</title><h1>Flood</h1><p>In.</p>",
		"book/b c.xhtml":   "<h1>Ebb</h1><p>Out.</p>",
	})
}

func TestEPUB(t *testing.T) {
	checkExamples(t, []example{{"reading order", "a.epub", book("book/font.otf"),
		"<>Tides\n<Ebb>Out.\n<Flood>In.\n!map.xhtml: " + passage.OnlyPictures + ". lost.xhtml: it is damaged or not in UTF-8, so text may be missing"}})
	checkRefusals(t, []refusal{{"a.epub", book("book/a.xhtml"), "DRM"}})
}
