package openai

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

func (a account) describer(choice modelapi.Choice) modelapi.Handler {
	chat, maxTokens := a.chatModel(choice, ""), a.settings.Count(a.visionTokens)
	return func(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		image := request.Media
		if len(image.Data) > 0 {
			image.URL = "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		}
		request.Sampling.MaxTokens = cmp.Or(request.Sampling.MaxTokens, maxTokens)
		return chat.complete(ctx, call{ModelRequest: request, image: image.URL})
	}
}

type imageOptions struct {
	Count         int
	Size, Quality string
}

type imageRequest struct {
	Model    string `json:"model"`
	Prompt   string `json:"prompt"`
	Count    int    `json:"n,omitempty"`
	Size     string `json:"size,omitempty"`
	Quality  string `json:"quality,omitempty"`
	Encoding string `json:"response_format,omitempty"`
}

type imageReply struct {
	Data []struct {
		Bytes []byte `json:"b64_json"`
		URL   string `json:"url"`
	} `json:"data"`
	Usage usage `json:"usage"`
}

func (a account) painter(choice modelapi.Choice) modelapi.Handler {
	if a.imagesByChat {
		return a.chatModel(choice, "").paint
	}
	endpoint := a.site.endpoint("images/generations", choice.Name, choice.Setting)
	return withOptions(func(ctx context.Context, request elizago.ModelRequest, o imageOptions) (elizago.ModelResponse, error) {
		var reply imageReply
		if err := endpoint.Call(ctx, imageRequest{choice.Name, request.Prompt, o.Count, o.Size, o.Quality, a.imageEncoding}, &reply); err != nil {
			return elizago.ModelResponse{}, err
		}
		response := elizago.ModelResponse{Usage: reply.Usage.counts()}
		for _, image := range reply.Data {
			response.Media = append(response.Media, elizago.Media{Data: image.Bytes, URL: image.URL})
		}
		return withImages(response)
	})
}

// paint asks for an image as part of a chat message, as OpenRouter offers it.
func (m *chatModel) paint(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	response, err := m.complete(ctx, call{ModelRequest: elizago.ModelRequest{Prompt: request.Prompt}, modalities: []string{"image", "text"}})
	if err != nil {
		return response, err
	}
	return withImages(response)
}

// withImages checks that a response has images, and finds their types.
func withImages(response elizago.ModelResponse) (elizago.ModelResponse, error) {
	if len(response.Media) == 0 {
		return elizago.ModelResponse{Usage: response.Usage}, modelapi.Declined(errors.New("the model made no image: it may have declined the prompt"))
	}
	for i, image := range response.Media {
		resolved, err := modelapi.Resolve(image)
		if err != nil {
			return elizago.ModelResponse{Usage: response.Usage}, err
		}
		response.Media[i] = resolved
	}
	return response, nil
}
