package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// A batch stays within Google's limit on inputs and OpenAI's on tokens.
const (
	maxBatchInputs = 100
	maxBatchBytes  = 256 << 10
)

type embedder struct {
	name         string
	endpoint     *modelapi.Endpoint
	width        int // 0 for the model's own
	widthSetting string
}

type embeddingRequest struct {
	Model      string   `json:"model"`
	Input      []string `json:"input"`
	Dimensions int      `json:"dimensions,omitempty"`
	Encoding   string   `json:"encoding_format"`
}

type embeddingReply struct {
	Data  []embedding `json:"data"`
	Usage usage       `json:"usage"`
}

type embedding struct {
	Index  int    `json:"index"`
	Vector vector `json:"embedding"`
}

func (a account) embeddingModels() []elizago.Model {
	serves := func(model string) bool { return a.settings.IsSet(a.embeddingURL) || a.serves(model) }
	choice := a.settings.ChooseEmbedding(a.embedding, serves)
	name := choice.Name
	if name == "" {
		return nil
	}
	address, key := a.baseURL, a.key
	if a.settings.IsSet(a.embeddingURL) {
		address = a.embeddingURL
	}
	if a.settings.IsSet(a.embeddingKey) {
		key = a.embeddingKey
	}
	server, deployment := a.newSite(a.settings, address, key), name
	if address == a.embeddingURL {
		deployment = cmp.Or(server.deployment, name)
	}
	e := &embedder{
		name:         name,
		endpoint:     server.endpoint("embeddings", deployment, choice.Setting),
		width:        a.settings.Count(a.embeddingWidth),
		widthSetting: a.embeddingWidth.Name,
	}
	if e.width > 0 {
		name = fmt.Sprintf("%s@%d", name, e.width) // Stored vectors are keyed by the name.
	}
	return []elizago.Model{{Type: elizago.TextEmbedding, Name: name, Priority: choice.Priority, Handler: e.embed}}
}

func (e *embedder) embed(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	response, vectors := elizago.ModelResponse{Model: e.name}, make([][]float32, 0, len(request.Inputs))
	for len(vectors) < len(request.Inputs) {
		batch := nextBatch(request.Inputs[len(vectors):])
		var reply embeddingReply
		err := e.endpoint.Call(ctx, embeddingRequest{e.name, batch, e.width, "base64"}, &reply)
		response.Usage = response.Usage.Plus(reply.Usage.counts())
		if err != nil {
			return response, err
		}
		if len(reply.Data) != len(batch) {
			return response, modelapi.Temporary(fmt.Errorf("got %d embeddings for %d texts", len(reply.Data), len(batch)))
		}
		// A stable sort also suits the servers that leave the index out.
		slices.SortStableFunc(reply.Data, func(a, b embedding) int { return cmp.Compare(a.Index, b.Index) })
		for _, item := range reply.Data {
			vectors = append(vectors, item.Vector)
		}
	}
	if err := e.checkWidths(vectors); err != nil {
		return response, err
	}
	response.Vectors = vectors
	return response, nil
}

func (e *embedder) checkWidths(vectors [][]float32) error {
	for _, vector := range vectors {
		switch {
		case len(vector) == 0 || len(vector) != len(vectors[0]):
			return modelapi.Temporary(errors.New("got embeddings that are empty, or of several widths"))
		case e.width > 0 && len(vector) != e.width:
			return modelapi.Refused(fmt.Errorf("%s makes embeddings %d wide, not %d (change or unset %s)", e.name, len(vector), e.width, e.widthSetting))
		}
	}
	return nil
}

// nextBatch returns as many of the first inputs as one request takes, and at least one.
func nextBatch(inputs []string) []string {
	batch := make([]string, 0, min(len(inputs), maxBatchInputs))
	size := 0
	for _, input := range inputs[:cap(batch)] {
		size += len(input)
		if size > maxBatchBytes && len(batch) > 0 {
			break
		}
		batch = append(batch, cmp.Or(input, " ")) // An empty text would fail the whole batch.
	}
	return batch
}

// vector arrives as little-endian floats in base64, or as a list of numbers from
// a server that ignores the request for that.
type vector []float32

func (v *vector) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return jsonv2.Unmarshal(data, (*[]float32)(v))
	}
	var raw []byte
	if err := jsonv2.Unmarshal(data, &raw); err != nil {
		return err
	}
	if len(raw)%4 != 0 {
		return fmt.Errorf("an embedding of %d bytes is not a list of floats", len(raw))
	}
	*v = make(vector, len(raw)/4)
	for i := range *v {
		number := math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		if math.IsNaN(float64(number)) || math.IsInf(float64(number), 0) {
			return errors.New("an embedding holds a value that is not a finite number")
		}
		(*v)[i] = number
	}
	return nil
}
