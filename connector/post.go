package connector

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/elizago/elizago"
)

const maxPosts = 200

// Post is one message as a platform shows it. It has a Text or a File.
type Post struct {
	// Key is the same each time that this post is attempted, so a platform can drop a repeat by it.
	Key elizago.ID
	// Text is Markdown, and within [Spec.MaxText].
	Text string
	File *File
	// ReplyTo is the platform's id for the post that this one answers.
	ReplyTo string
	// Buttons ask for an approval. Without them it is decided in the console or the terminal.
	Buttons []Button
}

// File has Data, or a URL from which anyone can get it.
type File struct {
	Name, MediaType, URL string
	Data                 []byte
}

func postsOf(message elizago.Memory, maxText int) ([]Post, error) {
	text := message.Content.Text
	var posts, files []Post
	for _, attachment := range message.Content.Attachments {
		file, err := fileOf(attachment)
		if err != nil {
			return nil, fmt.Errorf("the attachment %.64q: %w", attachment.Title, err)
		}
		if file != nil {
			files = append(files, Post{File: file})
		} else {
			text += "\n\n" + cmp.Or(attachment.Text, "("+cmp.Or(attachment.Title, "A file")+" cannot be sent here.)")
		}
	}
	if notice := message.Content.Notice(); notice != "" {
		text += "\n\n" + notice
	}
	for _, part := range split(text, maxText) {
		posts = append(posts, Post{Text: part})
	}
	posts = append(posts, files...)
	if len(posts) > maxPosts {
		return nil, fmt.Errorf("the message would take %d posts and the limit is %d; send it as a file", len(posts), maxPosts)
	}
	for i := range posts {
		posts[i].Key = elizago.DeriveID(string(message.ID) + "/" + strconv.Itoa(i))
	}
	if len(posts) > 0 { // The buttons come last, under all of the parameters.
		posts[len(posts)-1].Buttons = buttonsFor(message.Content.Approval)
	}
	return posts, nil
}

// fileOf returns nil for an attachment whose bytes are out of reach, such as a path on this machine.
func fileOf(attachment elizago.Attachment) (*File, error) {
	if strings.HasPrefix(attachment.URL, "https://") || strings.HasPrefix(attachment.URL, "http://") {
		return &File{MediaType: attachment.ContentType, URL: attachment.URL}, nil
	}
	if !isInline(attachment) {
		return nil, nil
	}
	header, payload, _ := strings.Cut(strings.TrimPrefix(attachment.URL, "data:"), ",")
	mediaType, _, _ := strings.Cut(header, ";")
	file := &File{MediaType: cmp.Or(mediaType, "text/plain")}
	file.Name = fileName(attachment.Title, file.MediaType)
	text, err := url.PathUnescape(payload)
	file.Data = []byte(text)
	if err == nil && strings.HasSuffix(header, ";base64") {
		file.Data, err = base64.StdEncoding.DecodeString(text)
	}
	return file, err
}

// oddExtensions are those that differ from their media type's subtype.
var oddExtensions = map[string]string{"text/plain": "txt", "audio/mpeg": "mp3", "application/octet-stream": "bin"}

// fileName makes sure of an extension, by which the platforms choose how to show a file.
func fileName(title, mediaType string) string {
	name := cmp.Or(strings.Join(strings.FieldsFunc(title, func(r rune) bool { return r <= ' ' || r == '/' || r == '\\' }), "_"), "file")
	if extension := path.Ext(name); len(extension) > 1 && len(extension) <= len(".xhtml") && len(name) <= 200 {
		return name
	}
	_, extension, _ := strings.Cut(mediaType, "/")
	extension, _, _ = strings.Cut(strings.TrimPrefix(extension, "x-"), "+")
	return fmt.Sprintf("%.50s.%s", name, cmp.Or(oddExtensions[mediaType], extension, "bin"))
}
