package remote_test

import (
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/plugintest"
)

func TestTypeScriptsRoleGates(t *testing.T) {
	h := plugintest.New(t, nodeGuest(t, "testdata/gates.mjs"), plugintest.WithSettings(map[string]string{"OWNER_ACTIONS": "BY_*"}))
	const (
		admin = "OPEN MIN_USER ANY_OF NONE_OF CALL_MCP_TOOL"
		owner = "OPEN MIN_OWNER MIN_USER ANY_OF ALL_OF NONE_OF IN_CONTEXT CALL_MCP_TOOL BY_SETTING"
		all   = "OPEN MIN_OWNER MIN_USER ANY_OF ALL_OF NONE_OF IN_CONTEXT ODD_ROLE ODD_KEY ODD_GATE CALL_MCP_TOOL BY_SETTING"
	)
	for role, want := range map[elizago.Role]string{
		elizago.RoleNone: "OPEN CALL_MCP_TOOL; OPEN", elizago.RoleAdmin: admin + "; " + admin, elizago.RoleOwner: owner + "; " + owner, elizago.RoleOperator: all + "; " + all,
	} {
		h.SetRole(role)
		says(t, h, "TRY_ALL", want)
		if ran := h.Run("MIN_OWNER", nil).Err == nil; ran != role.Meets(elizago.RoleOwner) {
			t.Errorf("MIN_OWNER ran for %s: %t", role, ran)
		}
	}
}

func TestAGoChildHasGatesAndCannotClaimTheOperator(t *testing.T) {
	h := plugintest.New(t, launch(t, remote.Config{}))
	says(t, h, "CLAIM", "GUARDED: it is not available now: it needs the role ADMIN, and the speaker has NONE")
	h.SetRole(elizago.RoleAdmin)
	says(t, h, "CLAIM", "<nil>")
}

func TestATypeScriptConnectorsPersonIsToldOnce(t *testing.T) {
	plugintest.RunTests(t, nodeGuest(t, "testdata/gates.mjs"), plugintest.WithSettings(map[string]string{"PERSON_MESSAGE_BURST": "1", "PERSON_MESSAGES_PER_MINUTE": "1"}))
}
