package zone_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/zone"
	"github.com/elizago/elizago/plugintest"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"Asia/Tokyo": "Asia/Tokyo", "america/new_york": "America/New_York", "são paulo": "America/Sao_Paulo", "Port-au-Prince": "America/Port-au-Prince",
		"Dar es Salaam": "Africa/Dar_es_Salaam", "Singapore": "Asia/Singapore", "London time": "Europe/London", "Pacific Standard Time": "America/Los_Angeles",
		"EST": "America/New_York", "utc": "UTC", "UTC+5:30": "UTC+5:30", "GMT−3": "UTC-3", "GMT+0": "UTC", "+0545": "UTC+5:45", "Etc/GMT+3": "Etc/GMT+3",
	} {
		if got, err := zone.Parse(text); err != nil || got.String() != want {
			t.Errorf("%q gave %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"IST": "Asia/Kolkata or", "": "Europe/Oslo", "Local": "Europe/Oslo", "America": "Europe/Oslo", "UTC+15": "Europe/Oslo", "../UTC": "Europe/Oslo",
	} {
		if got, err := zone.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"Asia/Tokyo", "new york time", "UTC -9:30", "cst"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// What is stored is the name, so that must lead back to the zone.
		if parsed, err := zone.Parse(text); err == nil {
			at := time.Unix(1.8e9, 0)
			if loaded := zone.Load(parsed.String()); loaded == nil || at.In(loaded).Format(time.RFC3339) != at.In(parsed).Format(time.RFC3339) {
				t.Errorf("%q gave %s, which loads as %v", text, parsed, loaded)
			}
		}
	})
}

func TestTheAgentsZone(t *testing.T) {
	start := func(timezone, tz string) (*plugintest.Harness, error) {
		return plugintest.Start(t, elizago.Plugin{Name: "none"}, plugintest.WithSettings(map[string]string{"TIMEZONE": timezone, "TZ": tz}))
	}
	for given, want := range map[[2]string]string{
		{"", ""}: "UTC", {"Europe/Oslo", "Asia/Tokyo"}: "Europe/Oslo", {"", ":Asia/Tokyo"}: "Asia/Tokyo", {"", "/usr/share/zoneinfo/Asia/Tokyo"}: "Asia/Tokyo",
		{"", "JST-9"}: "UTC+9", {"", "UTC+3"}: "UTC-3", {"", "nonsense"}: "UTC",
	} {
		if h, err := start(given[0], given[1]); err != nil || zone.OfAgent(h.Runtime).String() != want {
			t.Errorf("%q did not give %s: %v", given, want, err)
		}
	}
	if _, err := start("Mars/Olympus", ""); !strings.Contains(fmt.Sprint(err), `TIMEZONE: "Mars/Olympus"`) {
		t.Errorf("a bad TIMEZONE gave %v", err)
	}
}

func TestWhatAPersonSaysOutranksTheirClient(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "none"})
	wantAfter := func(key, sent, want string) {
		t.Helper()
		message := h.Message("What time is it?")
		message.Metadata = map[string]any{key: sent}
		run, err := h.Runtime.Submit(t.Context(), elizago.Incoming{Message: message})
		if err == nil {
			_, err = run.Wait(t.Context())
		}
		if err != nil || !strings.Contains(h.Prompt(), want) {
			t.Errorf("after %s the prompt lacks %q: %v\n%s", sent, want, err, h.Prompt())
		}
	}
	wantAfter("timezone", "Asia/Tokyo", "UTC+9 (Asia/Tokyo).")
	wantAfter("timezone", "Mars/Olympus", "(Asia/Tokyo)")
	wantAfter("timeZone", "Asia/Seoul", "(Asia/Seoul)")
	h.Run("SET_TIMEZONE", `{"zone": "Kathmandu"}`)
	wantAfter("timezone", "Asia/Dubai", "UTC+5:45 (Asia/Kathmandu)")
	h.Run("SET_TIMEZONE", `{"zone": "automatic"}`)
	wantAfter("other", "", "(Asia/Dubai)")

	h.Room = elizago.Room{ID: elizago.NewID(), Type: elizago.RoomDM}
	for _, id := range []elizago.ID{h.User.ID, elizago.NewID()} {
		if err := h.Runtime.Connect(t.Context(), elizago.Connection{Entity: elizago.Entity{ID: id}, Room: h.Room}); err != nil {
			t.Fatal(err)
		}
	}
	wantAfter("other", "", " UTC+4.") // Before others the city is not named.
}
