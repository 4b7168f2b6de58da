package people

import (
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store"
)

func (r dataRoutes) export(w http.ResponseWriter, request *http.Request, in holder) error {
	ctx := request.Context()
	holdings, err := findHoldings(ctx, r.Host, in.person)
	if err != nil {
		return err
	}
	records, err := r.Fleet.Records(ctx)
	if err != nil {
		return err
	}
	spent, err := r.Data.Usage().Report(ctx, usage.Query{
		UsageFilter: store.UsageFilter{People: in.person.IDs}, GroupBy: []store.UsageColumn{store.ByDay, store.ByAgent, store.ByModel, store.ByPurpose},
	})
	if err != nil {
		return err
	}
	export, stopped := erasure.Export{AgentNames: map[elizago.ID]string{}, Usage: spent}, &secret.Redactor{}
	r.Data.Keys().Teach(stopped)
	for _, record := range records {
		export.AgentNames[record.Character.AgentID()] = record.Character.Name
		settings.New(record.Character, r.Fleet.Env()).Teach(stopped)
	}
	export.Redact = func(doc []byte) []byte {
		for _, agent := range r.Fleet.Running() {
			doc = agent.RedactJSON(doc)
		}
		return stopped.JSON(doc)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Disposition", `attachment; filename="export.json"`)
	w.Header().Set("Cache-Control", "no-store")
	if err := holdings.Export(ctx, w, export); err != nil {
		if ctx.Err() == nil {
			r.Logger.Error("an export broke off", "error", r.Redact(err.Error()))
		}
		panic(http.ErrAbortHandler) // Half of it must not pass for all.
	}
	return nil
}
