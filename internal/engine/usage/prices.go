package usage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/elizago/elizago/internal/store"
)

// PricesSetting holds the operator's prices.
const PricesSetting = "MODEL_PRICES"

// Prices are by "model" or "provider/model". They are applied when usage is read, and so to every day.
type Prices map[string]price

// price is in US dollars for a million tokens.
type price struct {
	Input       *rate `json:"input"`
	CachedInput *rate `json:"cachedInput"`
	CacheWrite  *rate `json:"cacheWrite"`
	Output      *rate `json:"output"`
}

type rate big.Rat

// maxRate is a dollar a token.
const maxRate = 1_000_000

func (r *rate) UnmarshalJSON(number []byte) error {
	value, ok := (*big.Rat)(r).SetString(string(number))
	if !ok || value.Sign() < 0 || value.Cmp(big.NewRat(maxRate, 1)) > 0 {
		return fmt.Errorf("%s is not a number from 0 to %d", number, maxRate)
	}
	return nil
}

// ParsePrices reads the value of [PricesSetting], which may be empty.
func ParsePrices(text string) (Prices, error) {
	if strings.TrimSpace(text) == "" {
		return Prices{}, nil
	}
	bad := func(problem string) error {
		return fmt.Errorf(`setting %s: %s; give US dollars for a million tokens, as in {"my-model": {"input": 2, "cachedInput": 0.2, "cacheWrite": 2.5, "output": 8}}`,
			PricesSetting, problem)
	}
	var docs map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &docs) != nil {
		return nil, bad("it is not a JSON object")
	}
	prices := Prices{}
	for model, doc := range docs {
		var p price
		decoder := json.NewDecoder(bytes.NewReader(doc))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&p)
		if _, isShape := errors.AsType[*json.UnmarshalTypeError](err); isShape || err == nil && p.Input == nil {
			return nil, bad(fmt.Sprintf(`%q has no price for "input"`, model))
		} else if err != nil {
			return nil, bad(fmt.Sprintf("%q: %s", model, strings.TrimPrefix(err.Error(), "json: ")))
		}
		prices[model] = p
	}
	return prices, nil
}

// cost returns that of a row in dollars, and how many of its tokens have no price.
func (prices Prices) cost(row store.UsageRow) (dollars *big.Rat, unpriced int64) {
	if row.Billed {
		return big.NewRat(row.Cost, nanosPerDollar), 0
	}
	p, ok := prices[row.Provider+"/"+row.Model]
	if !ok {
		p = prices[row.Model]
	}
	dollars = new(big.Rat)
	charge := func(tokens int64, rates ...*rate) {
		for _, r := range rates {
			if r != nil {
				dollars.Add(dollars, new(big.Rat).Mul((*big.Rat)(r), big.NewRat(tokens, 1_000_000)))
				return
			}
		}
		unpriced += tokens
	}
	charge(row.Input-row.CachedInput-row.CacheWrite, p.Input)
	charge(row.CachedInput, p.CachedInput, p.Input)
	charge(row.CacheWrite, p.CacheWrite, p.Input)
	charge(row.Output, p.Output)
	return dollars, unpriced
}
