package rules

import (
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// embeddings replaces embed, and leaves out the zero vector that a memory once needed.
func embeddings(f *code.File) {
	for _, use := range f.References("getEmbeddingZeroVector") {
		switch call := use.Call(); {
		case call.Up().Key() == "embedding":
			f.Remove(call.Parent)
		case call != nil && call.Role() == "right" && strings.HasSuffix(call.Parent.Field("left").Text(), ".embedding"):
			f.Replace(call, "undefined")
		default:
			f.Block(use, "leave the embedding out of the memory", "getEmbeddingZeroVector is gone")
		}
	}
	for _, use := range f.References("embed") {
		if call := use.Call(); len(call.Args()) == 2 {
			f.ReplaceCall(call, operand(call.Arg(0)), ".useModel("+f.Core("ModelType")+".TEXT_EMBEDDING, { ", entry("text", call.Arg(1)), " })")
		} else {
			f.Block(use, "call runtime.useModel(ModelType.TEXT_EMBEDDING, { text })", "embed is gone")
		}
	}
}
