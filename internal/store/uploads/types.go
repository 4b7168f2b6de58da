package uploads

import (
	"mime"
	"path"
	"slices"
	"strings"
)

// format is a type of file that a browser does not run. The first name and
// extension are the ones that the store uses.
type format struct{ names, extensions []string }

// The system's own table is not asked, as it differs between machines.
var formats = []format{
	{[]string{"image/jpeg", "image/jpg"}, []string{".jpg", ".jpeg"}},
	{[]string{"image/png"}, []string{".png"}},
	{[]string{"image/gif"}, []string{".gif"}},
	{[]string{"image/webp"}, []string{".webp"}},
	{[]string{"audio/mpeg", "audio/mp3"}, []string{".mp3"}},
	{[]string{"audio/wav", "audio/wave", "audio/x-wav", "audio/vnd.wave"}, []string{".wav"}},
	{[]string{"audio/ogg", "audio/opus", "application/ogg"}, []string{".ogg", ".oga", ".opus"}},
	{[]string{"audio/webm"}, []string{".weba"}},
	{[]string{"audio/mp4", "audio/m4a", "audio/x-m4a"}, []string{".m4a"}},
	{[]string{"audio/aac"}, []string{".aac"}},
	{[]string{"audio/flac", "audio/x-flac"}, []string{".flac"}},
	{[]string{"video/mp4"}, []string{".mp4"}},
	{[]string{"video/webm"}, []string{".webm"}},
	{[]string{"application/pdf"}, []string{".pdf"}},
	{[]string{"text/plain"}, []string{".txt", ".log"}},
	{[]string{"text/markdown"}, []string{".md"}},
	{[]string{"text/csv"}, []string{".csv"}},
	{[]string{"application/json"}, []string{".json"}},
}

// AcceptedInWords lists the types for an error message.
const AcceptedInWords = "JPEG, PNG, GIF, WebP, MP3, WAV, Ogg, WebM, MP4, AAC, FLAC, PDF, plain text, Markdown, CSV or JSON"

// Accepted returns the usual name of a media type, or "" if the store does not take it.
func Accepted(mediaType string) string {
	if f, ok := formatNamed(mediaType); ok {
		return f.names[0]
	}
	return ""
}

// TypeOf returns the accepted type that a file's name stands for, or "".
func TypeOf(name string) string {
	for _, f := range formats {
		if slices.Contains(f.extensions, strings.ToLower(path.Ext(name))) {
			return f.names[0]
		}
	}
	return ""
}

func formatNamed(mediaType string) (format, bool) {
	name, _, _ := mime.ParseMediaType(mediaType) // A broken one matches nothing.
	for _, f := range formats {
		if slices.Contains(f.names, name) {
			return f, true
		}
	}
	return format{}, false
}
