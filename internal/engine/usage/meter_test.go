package usage

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

func TestWhatACallCountsAs(t *testing.T) {
	type handler = func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error)
	var counted store.UsageCounts
	l, _ := open(t, succeed)
	m := &Meter{
		Ledger: l, Agent: ada, ChargeOf: func(context.Context) Charge { return Charge{} },
		Counted: func(row store.UsageRow) { counted = counted.Plus(row.UsageCounts) },
	}
	answers := func(streamed string, used elizago.Usage, err error) handler {
		return func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
			request.OnText(streamed)
			return elizago.ModelResponse{Usage: used}, err
		}
	}
	wrap := func(h handler) handler { return m.Wrap(elizago.Model{Handler: h}).Handler }
	some, asSome := elizago.Usage{Input: 7, Output: 3}, store.UsageCounts{Calls: 1, Input: 7, Output: 3}
	for name, test := range map[string]struct {
		handler   handler
		cancelled bool
		want      store.UsageCounts
	}{
		"reported":                 {handler: answers("a long answer, by its looks", some, nil), want: asSome},
		"refused, but served":      {handler: answers("", some, errBoom), want: asSome},
		"never served":             {handler: answers("", elizago.Usage{}, errBoom)},
		"not reported":             {handler: answers("12345", elizago.Usage{}, nil), want: store.UsageCounts{Calls: 1, Input: 10, Output: 2, Estimated: 12}},
		"broken off":               {handler: answers("1234", elizago.Usage{}, errBoom), want: store.UsageCounts{Calls: 1, Input: 10, Output: 1, Estimated: 11}},
		"broken off after a count": {handler: answers("1234", elizago.Usage{Input: 7}, errBoom), want: store.UsageCounts{Calls: 1, Input: 7, Output: 1, Estimated: 1}},
		"cancelled":                {answers("", elizago.Usage{}, context.Canceled), true, store.UsageCounts{Calls: 1, Input: 10, Estimated: 10}},
		"passed on twice":          {handler: wrap(wrap(answers("", some, nil))), want: asSome},
		"nonsense":                 {handler: answers("", elizago.Usage{Input: 7, CachedInput: 9, CacheWrite: 1, Output: -3}, nil), want: store.UsageCounts{Calls: 1, Input: 7, CachedInput: 7}},
		"announced by its handler": {want: asSome, handler: func(ctx context.Context, _ elizago.Runtime, _ elizago.ModelRequest) (elizago.ModelResponse, error) {
			m.Add(ctx, elizago.Model{}, some)
			return elizago.ModelResponse{Text: "Hello."}, nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if counted = (store.UsageCounts{}); test.cancelled {
				cancel()
			}
			_, _ = wrap(test.handler)(ctx, nil, elizago.ModelRequest{Prompt: strings.Repeat("a", 40), OnText: func(string) {}})
			equal(t, counted, test.want)
		})
	}
}

func TestMoney(t *testing.T) {
	prices := must(ParsePrices(`{"big": {"input": 3, "cachedInput": 0.3, "cacheWrite": 3.75, "output": 15},
		"cheap/big": {"input": 1e-1, "output": 0.2}, "free": {"input": 0, "output": 0}, "embed": {"input": 0.02}}`))
	row := func(provider, model string, billed bool) store.UsageRow {
		return store.UsageRow{
			UsageKey:    store.UsageKey{Provider: provider, Model: model, Billed: billed},
			UsageCounts: store.UsageCounts{Input: 1000, CachedInput: 200, CacheWrite: 100, Output: 10, Cost: 123},
		}
	}
	for want, rows := range map[string][]store.UsageRow{
		"0.002685 and 0":    {row("a", "big", false)},
		"0.000102 and 0":    {row("cheap", "big", false)},
		"0.000000123 and 0": {row("a", "big", true)},
		"0 and 0":           {row("a", "free", false)},
		"0.00002 and 10":    {row("a", "embed", false)},
		"unknown and 1010":  {row("a", "other", false)},
		"0.002685 and 1010": {row("a", "big", false), row("a", "other", false)},
	} {
		sum, cost := prices.sum(rows), "unknown"
		if sum.Dollars != nil {
			cost = strconv.FormatFloat(*sum.Dollars, 'f', -1, 64)
		}
		equal(t, fmt.Sprint(cost, " and ", sum.Unpriced), want)
	}
}

func TestBadPrices(t *testing.T) {
	for text, want := range map[string]string{
		`big=3`:                             "not a JSON object",
		`{"big": 3}`:                        `"big" has no price for "input"`,
		`{"big": {"output": 3}}`:            `"big" has no price for "input"`,
		`{"big": {"input": -1}}`:            "-1 is not a number from 0",
		`{"big": {"input": "3"}}`:           `"3" is not a number`,
		`{"big": {"input": 1e999999999}}`:   "is not a number",
		`{"big": {"input": 1, "outut": 3}}`: `unknown field "outut"`,
	} {
		if _, err := ParsePrices(text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), PricesSetting) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}
