package openai

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
)

func (a account) visionModels() []elizago.Model {
	choice := a.settings.Choose(a.vision)
	if choice.Name == "" {
		return nil
	}
	d := describer{chat: a.chatModel(choice, ""), maxTokens: a.settings.Count(a.visionTokens)}
	return []elizago.Model{{Type: elizago.ImageDescription, Name: choice.Name, Handler: d.describe}}
}

type describer struct {
	chat      *chatModel
	maxTokens int
}

func (d describer) describe(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	image, err := modelapi.Resolve(request.Media)
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	if len(image.Data) > 0 {
		image.URL = "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
	}
	request.Prompt = cmp.Or(request.Prompt, modelapi.DescribePrompt)
	request.Sampling.MaxTokens = cmp.Or(request.Sampling.MaxTokens, d.maxTokens)
	return d.chat.complete(ctx, call{ModelRequest: request, image: image.URL})
}

func (a account) imageModels() []elizago.Model {
	name := a.settings.Model(a.image)
	if name == "" {
		return nil
	}
	if a.imagesByChat {
		return []elizago.Model{{Type: elizago.Image, Name: name, Handler: a.chatModel(a.settings.Choose(a.image), "").paint}}
	}
	p := painter{name: name, encoding: a.imageEncoding, endpoint: a.site.endpoint("images/generations", name, a.image.Name)}
	return []elizago.Model{{Type: elizago.Image, Name: name, Handler: p.paint}}
}

type painter struct {
	name, encoding string
	endpoint       *modelapi.Endpoint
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
	modelapi.Envelope
	Data []struct {
		Bytes []byte `json:"b64_json"`
		URL   string `json:"url"`
	} `json:"data"`
	Usage mediaUsage `json:"usage"`
}

func (p painter) paint(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	options, err := optionsOf[imageOptions](request)
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	var reply imageReply
	err = p.endpoint.Call(ctx, imageRequest{
		Model:    p.name,
		Prompt:   request.Prompt,
		Count:    options.Count,
		Size:     options.Size,
		Quality:  options.Quality,
		Encoding: p.encoding,
	}, &reply)
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	response := elizago.ModelResponse{Usage: reply.Usage.counts()}
	for _, image := range reply.Data {
		response.Media = append(response.Media, elizago.Media{Data: image.Bytes, URL: image.URL})
	}
	return withImages(response)
}

// paint asks for an image as part of a chat message, as OpenRouter offers it.
func (m *chatModel) paint(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	response, err := m.complete(ctx, call{ModelRequest: elizago.ModelRequest{Prompt: request.Prompt}, modalities: []string{"image", "text"}})
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	return withImages(response)
}

// withImages checks that a response has images, and finds their types.
func withImages(response elizago.ModelResponse) (elizago.ModelResponse, error) {
	if len(response.Media) == 0 {
		return elizago.ModelResponse{}, modelapi.Declined(errors.New("the model made no image: it may have declined the prompt"))
	}
	for i, image := range response.Media {
		var err error
		if response.Media[i], err = modelapi.Resolve(image); err != nil {
			return elizago.ModelResponse{}, err
		}
	}
	return response, nil
}
