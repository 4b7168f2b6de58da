package modelapi

import (
	"log/slog"
	"strings"
)

// passedOver is the priority of a model that stands in for the one that a
// character names. It is below every vendor's, so the vendor that has that one answers first.
const passedOver = -2

// Choice is the model that the settings choose for one job.
type Choice struct {
	// Name is empty if there is none, or it is turned off.
	Name string
	// Setting is what to change for another model.
	Setting  string
	Priority int
	// Default says that nobody named the model.
	Default bool
}

// Choose returns the model that a setting names.
func (s *Settings) Choose(setting Setting) Choice {
	return Choice{Name: s.Model(setting), Setting: setting.Name, Default: !s.IsSet(setting)}
}

// TextModels returns the small and the large model. A character's settings.model
// names both, if has says that the vendor has it. It yields to the character's more
// exact settings, and for the small model also to the vendor's own setting.
func (s *Settings) TextModels(small, large Setting, has func(model string) bool, logger *slog.Logger) (Choice, Choice) {
	switch wish := s.wish("model"); strings.ToLower(wish) {
	case "", "large", "medium", "default":
		if wish != "" {
			logger.Info("the character's settings.model is a size, so the large model answers", "model", s.Model(large))
		}
		return s.Choose(small), s.Choose(large)
	case "small":
		logger.Info("the character's settings.model is a size, so the small model answers", "model", s.Model(small))
		return s.Choose(small), s.Choose(small)
	default:
		quick, chosen := s.Choose(small), s.prefer("model", large, has, logger)
		if chosen.Name == wish && quick.Name != "" && s.Lookup(small.Name) == "" && !s.inCharacter(small) {
			quick = chosen
		}
		quick.Priority = chosen.Priority
		return quick, chosen
	}
}

// EmbeddingModel is [Settings.Choose], except that a character's settings.embeddingModel comes first.
func (s *Settings) EmbeddingModel(setting Setting, has func(model string) bool, logger *slog.Logger) Choice {
	return s.prefer("embeddingModel", setting, has, logger)
}

func (s *Settings) prefer(key string, setting Setting, has func(string) bool, logger *slog.Logger) Choice {
	wish, choice := s.wish(key), s.Choose(setting)
	switch {
	case wish == "", setting.Name == "", s.IsSet(setting) && choice.Name == "":
	case wish == choice.Name:
		choice.Default = false
	case s.inCharacter(setting):
		logger.Warn("the character names two models, and the more exact setting holds", "ignored", "settings."+key, "setting", setting.Name, "model", choice.Name)
	case !has(wish):
		logger.Warn("the model that the character names is not this vendor's, which uses its own",
			"settings."+key, wish, "setting", setting.Name, "model", choice.Name)
		choice.Priority = passedOver
	default:
		if s.IsSet(setting) {
			logger.Info("the character's model takes the place of the environment's", "settings."+key, wish, "setting", setting.Name)
		}
		return Choice{Name: wish, Setting: "the character's settings." + key}
	}
	return choice
}

func (s *Settings) wish(key string) string {
	wish := strings.TrimSpace(s.Lookup(key))
	if strings.HasPrefix(wish, "{") || strings.HasPrefix(wish, "[") {
		s.reject(Setting{Name: key}, "the name of a model, in the character's settings")
		return ""
	}
	return wish
}

func (s *Settings) inCharacter(setting Setting) bool {
	for _, name := range []string{setting.Name, setting.Alias} {
		if text, _ := s.Character[name].(string); text != "" {
			return true
		}
	}
	return false
}

// Maker is a vendor whose models can be told by their names. Its value is the setting for its key.
type Maker string

// The makers that serve their models themselves.
const (
	OpenAI    Maker = "OPENAI_API_KEY"
	Anthropic Maker = "ANTHROPIC_API_KEY"
	Google    Maker = "GOOGLE_GENERATIVE_AI_API_KEY"
)

var makersName = LazyPattern(`(?i)^(?:((?:ft:)?(?:gpt-|chatgpt-|o\d\b)|text-embedding-[3a])|(claude-)|((?:models/)?(?:gemini-|text-embedding-0)))`)

// MakerOf returns the maker of a model, or "" for one that anybody may serve.
func MakerOf(model string) Maker {
	match := makersName().FindStringSubmatch(model)
	switch {
	case match == nil, strings.HasPrefix(model, "gpt-oss"):
		return ""
	case match[1] != "":
		return OpenAI
	case match[2] != "":
		return Anthropic
	}
	return Google
}
