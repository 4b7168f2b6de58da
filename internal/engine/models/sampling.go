package models

import (
	"cmp"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

// ReadSampling reads <TYPE>_<PARAM>, then DEFAULT_<PARAM>, then ElizaOS's older names.
func ReadSampling(s *settings.Settings) (map[elizago.ModelType]elizago.Sampling, error) {
	byType := map[elizago.ModelType]elizago.Sampling{}
	for _, modelType := range []elizago.ModelType{elizago.TextSmall, elizago.TextLarge, elizago.ObjectSmall, elizago.ObjectLarge} {
		var sampling elizago.Sampling
		read := func(target any, param string, older ...string) error {
			for _, name := range append([]string{string(modelType) + "_" + param, "DEFAULT_" + param}, older...) {
				if setting := s.Get(name); setting.IsSet() {
					return setting.Decode(target)
				}
			}
			return nil
		}
		err := errors.Join(
			read(&sampling.MaxTokens, "MAX_TOKENS", "MODEL_MAX_TOKEN"),
			read(&sampling.Temperature, "TEMPERATURE", "MODEL_TEMPERATURE"),
			read(&sampling.TopP, "TOP_P"),
			read(&sampling.TopK, "TOP_K"),
			read(&sampling.MinP, "MIN_P"),
			read(&sampling.Seed, "SEED"),
			read(&sampling.RepetitionPenalty, "REPETITION_PENALTY"),
			read(&sampling.FrequencyPenalty, "FREQUENCY_PENALTY", "MODEL_FREQ_PENALTY"),
			read(&sampling.PresencePenalty, "PRESENCE_PENALTY", "MODEL_PRESENCE_PENALTY"),
		)
		if err != nil {
			return nil, err
		}
		byType[modelType] = sampling
	}
	return byType, nil
}

func withDefaults(s, defaults elizago.Sampling) elizago.Sampling {
	s.MaxTokens = cmp.Or(s.MaxTokens, defaults.MaxTokens)
	s.Temperature = cmp.Or(s.Temperature, defaults.Temperature)
	s.TopP = cmp.Or(s.TopP, defaults.TopP)
	s.TopK = cmp.Or(s.TopK, defaults.TopK)
	s.MinP = cmp.Or(s.MinP, defaults.MinP)
	s.Seed = cmp.Or(s.Seed, defaults.Seed)
	s.RepetitionPenalty = cmp.Or(s.RepetitionPenalty, defaults.RepetitionPenalty)
	s.FrequencyPenalty = cmp.Or(s.FrequencyPenalty, defaults.FrequencyPenalty)
	s.PresencePenalty = cmp.Or(s.PresencePenalty, defaults.PresencePenalty)
	return s
}
