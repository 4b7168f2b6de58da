package buntest

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// inBun are the members of vi in Bun 1.3.
var inBun = strings.Fields(`fn mock spyOn restoreAllMocks resetAllMocks clearAllMocks useFakeTimers useRealTimers
	advanceTimersToNextTimer advanceTimersByTime runOnlyPendingTimers runAllTimers getTimerCount clearAllTimers isFakeTimers`)

// convertUtility maps a member of vi or jest.
func (c *conversion) convertUtility(member *syntax.Node, name string) {
	switch name {
	case "mocked":
		c.want("type Mock")
		c.Replace(member, c.standIn("mocked", mocked))
	case "hoisted":
		c.Replace(member, c.standIn("hoisted", hoisted))
	case "stubGlobal":
		c.Replace(member, c.standIn("globalStubs", stubs, "globalThis"), ".stub")
	case "unstubAllGlobals":
		c.Replace(member, c.standIn("globalStubs", stubs, "globalThis"), ".restore")
	case "stubEnv":
		c.Replace(member, c.standIn("envStubs", stubs, "process.env"), ".stub")
	case "unstubAllEnvs":
		c.Replace(member, c.standIn("envStubs", stubs, "process.env"), ".restore")
	case "setSystemTime":
		c.want("setSystemTime")
		c.Replace(member, "setSystemTime")
	case "setTimeout":
		c.want("setDefaultTimeout")
		c.Replace(member, "setDefaultTimeout")
	case "doMock":
		c.Rename(member, "mock")
	case "importActual", "requireActual":
		c.useActual(member, nil, name == "importActual")
	default:
		if !slices.Contains(inBun, name) {
			c.Advise(member, "rewrite the test without it; see bun.com/docs/test/mocks", "Bun has no %s", member.Text())
		}
	}
}
