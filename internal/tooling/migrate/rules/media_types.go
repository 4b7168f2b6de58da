package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// mediaTypes turns an attachment's MIME type into one of core's few kinds of content.
func mediaTypes(f *code.File) {
	for _, media := range f.All("object") {
		mime := media.Get("contentType")
		isMedia := code.DeclaredAs(media) == "Media" || media.Entry("id") != nil && media.Entry("url") != nil && media.Entry("source") != nil
		if object, _ := mime.Member(); mime == nil || !isMedia || code.CoreName(object) != "" || code.CoreName(mime.Callee()) != "" {
			continue
		}
		// Core's function wants a slash, which a plain "image" lacks.
		if kind, _ := mime.Literal(); slices.Contains([]string{"image", "video", "audio", "document", "link"}, kind) {
			f.Replace(mime, f.Core("ContentType")+"."+strings.ToUpper(kind))
		} else {
			f.Wrap(mime, f.Core("getContentTypeFromMimeType"))
		}
	}
}
