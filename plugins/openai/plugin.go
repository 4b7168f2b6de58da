// Package openai provides models from OpenAI, and from every server that speaks
// its Chat Completions API. The settings are listed in docs/models.md.
//
// A plugin that has neither a key nor a base URL logs a warning and provides no
// models, so that another one can answer. None of them calls its server before
// a model is used.
package openai

import "github.com/elizago/elizago"

// Plugin provides OpenAI's models when OPENAI_API_KEY is set, or those of the
// compatible server that OPENAI_BASE_URL names, such as llama.cpp, vLLM or LM Studio.
func Plugin() elizago.Plugin { return openAI().plugin() }

// Azure provides the models that are deployed at AZURE_OPENAI_ENDPOINT.
func Azure() elizago.Plugin { return azure().plugin() }

// Ollama provides the models of the Ollama server at OLLAMA_API_ENDPOINT, or on
// this machine. It needs no settings.
func Ollama() elizago.Plugin { return ollama().plugin() }

// OpenRouter provides models through OpenRouter when OPENROUTER_API_KEY is set.
func OpenRouter() elizago.Plugin { return openRouter().plugin() }

// Groq provides Groq's models when GROQ_API_KEY is set.
func Groq() elizago.Plugin { return groq().plugin() }

// Gemini provides Google's models when GOOGLE_GENERATIVE_AI_API_KEY is set.
func Gemini() elizago.Plugin { return gemini().plugin() }
