package modelapi_test

import (
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/modelapi"
)

func TestIncompleteVendorSaysWhatItLacks(t *testing.T) {
	for lacking, vendor := range map[string]modelapi.Vendor{
		"Models":  {Name: "v", Keyless: true, BaseURL: modelapi.Setting{Default: "http://localhost"}},
		"BaseURL": {Name: "v", Models: func(*modelapi.Settings) []elizago.Model { return nil }},
	} {
		if err := vendortest.Load(t, vendor.Plugin(), nil).Err; err == nil || !strings.Contains(err.Error(), lacking) {
			t.Errorf("without %s, the error is %v", lacking, err)
		}
	}
}
