package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// The module of helpers has these under the names that they had in core.
var (
	movedValues = []string{
		"ActionTimelineType", "GoalStatus", "MemoryManager", "TranscriptionProvider",
		"composeRandomUser", "generateCaption", "generateImage", "knowledge", "messageCompletionFooter",
		"parseBooleanFromText", "parseJSONObjectFromText", "parseJsonArrayFromText", "shouldRespondFooter", "stringArrayFooter",
	}
	movedTypes = []string{
		"Account", "CacheOptions", "Client", "ClientInstance", "Goal", "ICacheManager", "IMemoryManager", "KnowledgeItem", "Objective",
		"IAwsS3Service", "IBrowserService", "IImageDescriptionService", "IPdfService", "ISpeechService", "ITranscriptionService", "IVideoService",
	}
)

// movedExports imports from the module of helpers what core no longer has.
func movedExports(f *code.File) {
	for _, name := range movedValues {
		for _, use := range f.References(name) {
			f.Substitute(use, f.Compat(name))
		}
	}
	for _, use := range f.References("knowledge") {
		if _, method := use.Parent.Member(); method == "set" {
			f.Advise(use, "add the knowledge plugin to the agent", "this is still stored, but only the knowledge plugin puts it in a prompt")
		}
	}
	for _, name := range movedTypes {
		for _, use := range f.References(name) {
			if !describesImages(use.Enclosing("call_expression")) {
				f.Substitute(use, f.CompatType(name))
			}
		}
	}
}
