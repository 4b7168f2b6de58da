package openai

import (
	"net/url"
	"strings"

	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/plugins/internal/maker"
)

// The names of the settings are those of the matching ElizaOS plugins, where they have one.

const (
	aboutKey           = "The API key."
	aboutBaseURL       = "The address of the API."
	aboutSmall         = "The model for quick decisions."
	aboutLarge         = "The model for plans and replies."
	aboutLength        = "The most tokens that the text models hold, in place of what the server says."
	aboutEffortLevel   = "How hard the text models think: none, minimal, low, medium, high, xhigh or max."
	aboutVersion       = "The date of Azure's API, such as 2025-04-01-preview, if it is not v1."
	aboutEmbedding     = "The model for embeddings."
	aboutWidth         = "The width of an embedding, if not the model's own."
	aboutVision        = "The model that describes images."
	aboutImage         = "The model that makes images."
	aboutTranscription = "The model that turns speech into text."
	aboutSpeech        = "The model that turns text into speech."
	aboutVoice         = "The voice that speaks."
)

func openAI() vendor {
	return vendor{
		name:         "openai",
		description:  "Models from OpenAI, or from any server with a compatible API",
		generic:      true,
		serves:       madeBy(maker.OpenAI),
		quirks:       openAIQuirks,
		speechFormat: "mp3",

		key:        setting{Name: "OPENAI_API_KEY", About: aboutKey},
		baseURL:    setting{Name: "OPENAI_BASE_URL", About: aboutBaseURL, Default: "https://api.openai.com/v1"},
		apiVersion: setting{Name: "OPENAI_API_VERSION", About: aboutVersion},
		// Later models reason by default, which slows a conversation.
		small: setting{Name: "OPENAI_SMALL_MODEL", About: aboutSmall, Alias: "SMALL_MODEL", Default: "gpt-5.4-mini"},
		large: setting{Name: "OPENAI_LARGE_MODEL", About: aboutLarge, Alias: "LARGE_MODEL", Default: "gpt-5.4"},

		contextLength: setting{Name: "OPENAI_CONTEXT_LENGTH", About: aboutLength},
		effort:        setting{Name: "OPENAI_REASONING_EFFORT", About: aboutEffortLevel},

		embedding:      setting{Name: "OPENAI_EMBEDDING_MODEL", About: aboutEmbedding, Default: "text-embedding-3-small"},
		embeddingWidth: setting{Name: "OPENAI_EMBEDDING_DIMENSIONS", About: aboutWidth},
		embeddingURL:   setting{Name: "OPENAI_EMBEDDING_URL", About: "The base URL of a separate server for embeddings."},
		embeddingKey:   setting{Name: "OPENAI_EMBEDDING_API_KEY", About: "The key for embeddings, if it is not the main one.", Sensitive: true},

		vision:        setting{Name: "OPENAI_IMAGE_DESCRIPTION_MODEL", About: aboutVision, Default: "gpt-5.4-mini"},
		visionTokens:  setting{Name: "OPENAI_IMAGE_DESCRIPTION_MAX_TOKENS", About: "The most tokens in a description of an image."},
		image:         setting{Name: "OPENAI_IMAGE_MODEL", About: aboutImage, Default: "gpt-image-2.5-flare"},
		transcription: setting{Name: "OPENAI_TRANSCRIPTION_MODEL", About: aboutTranscription, Default: "gpt-transcribe"},
		speech:        setting{Name: "OPENAI_TTS_MODEL", About: aboutSpeech, Default: "gpt-audio-1.5"},
		voice:         setting{Name: "OPENAI_TTS_VOICE", About: aboutVoice, Default: "nova"},
		delivery:      setting{Name: "OPENAI_TTS_INSTRUCTIONS", About: "How the voice should sound."},
	}
}

func azure() vendor {
	return vendor{
		name:         "azure-openai",
		description:  "Models deployed at Azure OpenAI",
		generic:      true,
		azure:        true,
		quirks:       openAIQuirks,
		speechFormat: "mp3",

		key:        setting{Name: "AZURE_OPENAI_API_KEY", About: "The API key, or an Entra token."},
		baseURL:    setting{Name: "AZURE_OPENAI_ENDPOINT", About: "The address of the resource, or the target of a deployment."},
		apiVersion: setting{Name: "AZURE_OPENAI_API_VERSION", About: aboutVersion, Alias: "OPENAI_API_VERSION"},
		deployment: setting{Name: "AZURE_OPENAI_DEPLOYMENT", About: "The deployment for all text.", Alias: "AZURE_OPENAI_DEPLOYMENT_NAME", Default: "gpt-5.4"},
		small:      setting{Name: "AZURE_OPENAI_SMALL_MODEL", About: "Another deployment for quick decisions."},
		large:      setting{Name: "AZURE_OPENAI_LARGE_MODEL", About: "Another deployment for plans and replies."},

		contextLength: setting{Name: "AZURE_OPENAI_CONTEXT_LENGTH", About: aboutLength},
		effort:        setting{Name: "AZURE_OPENAI_REASONING_EFFORT", About: aboutEffortLevel},

		embedding:      setting{Name: "AZURE_OPENAI_EMBEDDING_MODEL", About: aboutEmbedding, Alias: "AZURE_OPENAI_EMBEDDING_DEPLOYMENT"},
		embeddingWidth: setting{Name: "AZURE_OPENAI_EMBEDDING_DIMENSIONS", About: aboutWidth},

		vision:        setting{Name: "AZURE_OPENAI_IMAGE_DESCRIPTION_MODEL", About: aboutVision},
		image:         setting{Name: "AZURE_OPENAI_IMAGE_MODEL", About: aboutImage},
		transcription: setting{Name: "AZURE_OPENAI_TRANSCRIPTION_MODEL", About: aboutTranscription},
		speech:        setting{Name: "AZURE_OPENAI_TTS_MODEL", About: aboutSpeech},
		voice:         setting{Name: "AZURE_OPENAI_TTS_VOICE", About: aboutVoice, Default: "nova"},
	}
}

func madeBy(origin maker.Maker) func(string) bool {
	return func(model string) bool { return maker.Of(model) == origin }
}

func ollama() vendor {
	return vendor{
		name:         "ollama",
		description:  "Models served by Ollama",
		keyless:      true,
		listsLengths: true,
		software:     ollamaServer,
		serves:       madeBy(""),
		dialect:      modelapi.DialectLocal,
		locate:       ollamaCompatibleAPI,

		key:     setting{Name: "OLLAMA_API_KEY", About: "The API key, if the server wants one."},
		baseURL: setting{Name: "OLLAMA_API_ENDPOINT", About: "The server, with or without /api.", Alias: "OLLAMA_API_URL", Default: "http://localhost:11434"},
		small:   setting{Name: "OLLAMA_SMALL_MODEL", About: aboutSmall, Alias: "SMALL_MODEL", Default: "gemma3:latest"},
		large:   setting{Name: "OLLAMA_LARGE_MODEL", About: aboutLarge, Alias: "LARGE_MODEL", Default: "gemma3:latest"},

		contextLength: setting{Name: "OLLAMA_CONTEXT_LENGTH", About: aboutLength},
		effort:        setting{Name: "OLLAMA_REASONING_EFFORT", About: aboutEffortLevel},

		embedding: setting{Name: "OLLAMA_EMBEDDING_MODEL", About: aboutEmbedding, Default: "nomic-embed-text:latest"},
		vision:    setting{Name: "OLLAMA_IMAGE_DESCRIPTION_MODEL", About: aboutVision},
	}
}

func ollamaCompatibleAPI(server *url.URL) {
	server.Path = strings.TrimSuffix(strings.TrimSuffix(server.Path, "/v1"), "/api") + "/v1"
}

func openRouter() vendor {
	return vendor{
		name:         "openrouter",
		description:  "Models from many vendors, through OpenRouter",
		listsLengths: true,
		serves:       func(model string) bool { return strings.Contains(model, "/") },
		routes:       true,
		dialect:      modelapi.DialectLocal,
		imagesByChat: true,
		speechFormat: "mp3",

		key:     setting{Name: "OPENROUTER_API_KEY", About: aboutKey},
		baseURL: setting{Name: "OPENROUTER_BASE_URL", About: aboutBaseURL, Default: "https://openrouter.ai/api/v1"},
		appURL:  setting{Name: "OPENROUTER_HTTP_REFERER", About: "Your app's address, for OpenRouter's rankings."},
		appName: setting{Name: "OPENROUTER_X_TITLE", About: "Your app's name, for OpenRouter's rankings."},
		small:   setting{Name: "OPENROUTER_SMALL_MODEL", About: aboutSmall, Alias: "SMALL_MODEL", Default: "openai/gpt-5.4-mini"},
		large:   setting{Name: "OPENROUTER_LARGE_MODEL", About: aboutLarge, Alias: "LARGE_MODEL", Default: "openai/gpt-5.4"},

		contextLength: setting{Name: "OPENROUTER_CONTEXT_LENGTH", About: aboutLength},
		effort:        setting{Name: "OPENROUTER_REASONING_EFFORT", About: aboutEffortLevel},

		embedding:      setting{Name: "OPENROUTER_EMBEDDING_MODEL", About: aboutEmbedding, Alias: "EMBEDDING_MODEL", Default: "openai/text-embedding-3-small"},
		embeddingWidth: setting{Name: "OPENROUTER_EMBEDDING_DIMENSIONS", About: aboutWidth, Alias: "EMBEDDING_DIMENSIONS"},

		vision:        setting{Name: "OPENROUTER_IMAGE_MODEL", About: aboutVision, Alias: "IMAGE_MODEL", Default: "openai/gpt-5.4-mini"},
		image:         setting{Name: "OPENROUTER_IMAGE_GENERATION_MODEL", About: aboutImage, Alias: "IMAGE_GENERATION_MODEL", Default: "google/gemini-3.1-flash-image"},
		transcription: setting{Name: "OPENROUTER_TRANSCRIPTION_MODEL", About: aboutTranscription},
		speech:        setting{Name: "OPENROUTER_TTS_MODEL", About: aboutSpeech},
		voice:         setting{Name: "OPENROUTER_TTS_VOICE", About: aboutVoice},
	}
}

func groq() vendor {
	return vendor{
		name:            "groq",
		description:     "Models served by Groq",
		serves:          func(model string) bool { return maker.Of(model) == "" && !strings.Contains(model, ":") }, // A tag is Ollama's.
		quirks:          openAIQuirks | noPenalties,
		parsesReasoning: true,
		listsLengths:    true,
		speechFormat:    "wav",

		key:     setting{Name: "GROQ_API_KEY", About: aboutKey},
		baseURL: setting{Name: "GROQ_BASE_URL", About: aboutBaseURL, Default: "https://api.groq.com/openai/v1"},
		small:   setting{Name: "GROQ_SMALL_MODEL", About: aboutSmall, Alias: "SMALL_MODEL", Default: "openai/gpt-oss-20b"},
		large:   setting{Name: "GROQ_LARGE_MODEL", About: aboutLarge, Alias: "LARGE_MODEL", Default: "openai/gpt-oss-120b"},

		contextLength: setting{Name: "GROQ_CONTEXT_LENGTH", About: aboutLength},
		effort:        setting{Name: "GROQ_REASONING_EFFORT", About: aboutEffortLevel},

		vision:        setting{Name: "GROQ_IMAGE_DESCRIPTION_MODEL", About: aboutVision},
		transcription: setting{Name: "GROQ_TRANSCRIPTION_MODEL", About: aboutTranscription, Default: "whisper-large-v3-turbo"},
		speech:        setting{Name: "GROQ_TTS_MODEL", About: aboutSpeech, Default: "canopylabs/orpheus-v1-english"},
		voice:         setting{Name: "GROQ_TTS_VOICE", About: aboutVoice, Default: "troy"},
	}
}

func gemini() vendor {
	return vendor{
		name:        "google-genai",
		description: "Google's Gemini models",
		serves: func(model string) bool {
			return maker.Of(model) == maker.Google || strings.HasPrefix(model, "gemma-")
		},
		quirks:        geminiQuirks,
		dialect:       modelapi.DialectGemini,
		imageEncoding: "b64_json",

		key:     setting{Name: "GOOGLE_GENERATIVE_AI_API_KEY", About: aboutKey},
		baseURL: setting{Name: "GOOGLE_BASE_URL", About: aboutBaseURL, Default: "https://generativelanguage.googleapis.com/v1beta/openai"},
		small:   setting{Name: "GOOGLE_SMALL_MODEL", About: aboutSmall, Alias: "SMALL_MODEL", Default: "gemini-flash-lite-latest"},
		large:   setting{Name: "GOOGLE_LARGE_MODEL", About: aboutLarge, Alias: "LARGE_MODEL", Default: "gemini-flash-latest"},

		contextLength: setting{Name: "GOOGLE_CONTEXT_LENGTH", About: aboutLength},
		effort:        setting{Name: "GOOGLE_REASONING_EFFORT", About: aboutEffortLevel},

		embedding:      setting{Name: "GOOGLE_EMBEDDING_MODEL", About: aboutEmbedding, Default: "gemini-embedding-001"},
		embeddingWidth: setting{Name: "GOOGLE_EMBEDDING_DIMENSIONS", About: aboutWidth},

		vision: setting{Name: "GOOGLE_IMAGE_MODEL", About: aboutVision, Alias: "IMAGE_MODEL", Default: "gemini-flash-latest"},
		image:  setting{Name: "GOOGLE_IMAGE_GENERATION_MODEL", About: aboutImage},
	}
}
