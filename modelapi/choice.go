package modelapi

import "strings"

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

// Choose returns the model that a setting names. The name "none" turns it off.
func (s *Settings) Choose(setting Setting) Choice {
	choice := Choice{Name: s.Text(setting), Setting: setting.Name, Default: !s.IsSet(setting)}
	if strings.EqualFold(choice.Name, "none") {
		choice.Name = ""
	}
	return choice
}

// chooseText returns the small and the large model. A character's settings.model yields
// to its more exact settings, and for the small model also to the vendor's own setting.
func (s *Settings) chooseText(small, large Setting, has func(model string) bool) (Choice, Choice) {
	switch wish := s.wish("model"); strings.ToLower(wish) {
	case "", "large", "medium", "default":
		if wish != "" {
			s.Logger().Info("the character's settings.model is a size, so the large model answers", "model", s.Choose(large).Name)
		}
		return s.Choose(small), s.Choose(large)
	case "small":
		s.Logger().Info("the character's settings.model is a size, so the small model answers", "model", s.Choose(small).Name)
		return s.Choose(small), s.Choose(small)
	default:
		quick, chosen := s.Choose(small), s.prefer("model", large, has)
		if chosen.Name == wish && quick.Name != "" && !s.rt.Setting(small.Name).IsSet() && !s.inCharacter(small) {
			quick = chosen
		}
		quick.Priority = chosen.Priority
		return quick, chosen
	}
}

// ChooseEmbedding is [Settings.Choose], except that a character's settings.embeddingModel
// comes first, if has is nil or says that the vendor has that model.
func (s *Settings) ChooseEmbedding(setting Setting, has func(model string) bool) Choice {
	return s.prefer("embeddingModel", setting, has)
}

func (s *Settings) prefer(key string, setting Setting, has func(string) bool) Choice {
	wish, choice := s.wish(key), s.Choose(setting)
	switch {
	case wish == "", setting.Name == "", s.IsSet(setting) && choice.Name == "":
	case wish == choice.Name:
		choice.Default = false
	case s.inCharacter(setting):
		s.Logger().Warn("the character names two models, and the more exact setting holds", "ignored", "settings."+key, "setting", setting.Name, "model", choice.Name)
	case has != nil && !has(wish):
		s.Logger().Warn("the model that the character names is not this vendor's, which uses its own",
			"settings."+key, wish, "setting", setting.Name, "model", choice.Name)
		choice.Priority = passedOver
	default:
		if s.IsSet(setting) {
			s.Logger().Info("the character's model takes the place of the environment's", "settings."+key, wish, "setting", setting.Name)
		}
		return Choice{Name: wish, Setting: "the character's settings." + key}
	}
	return choice
}

func (s *Settings) wish(key string) string {
	wish := strings.TrimSpace(s.rt.Setting(key).String())
	if strings.HasPrefix(wish, "{") || strings.HasPrefix(wish, "[") {
		s.reject(Setting{Name: key}, "the name of a model, in the character's settings")
		return ""
	}
	return wish
}

func (s *Settings) inCharacter(setting Setting) bool {
	for _, name := range setting.names() {
		if text, _ := s.rt.Character().Settings[name].(string); text != "" {
			return true
		}
	}
	return false
}
