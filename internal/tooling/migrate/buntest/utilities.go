package buntest

import (
	"fmt"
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

// The stand-ins for what Bun lacks. Each takes its own name.
const (
	mocked  = `const %s = <T,>(value: T) => value as T & Mock<Extract<T, (...args: never[]) => unknown>>;`
	hoisted = `const %s = <T,>(make: () => T) => make();`
	// settled runs an async factory at once, as Bun hangs on one that has to wait.
	settled = `const %s = <T,>(make: () => Promise<T>) => make().then((exports) => () => exports);`
	// automock stands a mock in for each function, at any depth, and for each method of a class.
	automock = `const %[1]s = (value: unknown, seen = new Map<unknown, object>()): unknown => {
  if (Array.isArray(value)) return [];
  if (value === null || (typeof value !== "object" && typeof value !== "function")) return value;
  if (seen.has(value)) return seen.get(value);
  const methods = typeof value === "function" ? Object.getOwnPropertyNames(value.prototype ?? {}).filter((key) => key !== "constructor") : [];
  const instance = Object.fromEntries(methods.map((key) => [key, mock()]));
  const copy = typeof value === "function" ? mock(() => (methods.length ? instance : undefined)) : {};
  seen.set(value, copy);
  for (const [key, { value: member }] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
    if (!(key in copy) && key !== "prototype") Reflect.set(copy, key, %[1]s(member, seen));
  }
  return copy;
};`
	stubs = `const %s = {
  undo: [] as (() => void)[],
  stub(name: string, value: unknown) {
    const target: object = %s;
    const [had, old] = [name in target, Reflect.get(target, name)];
    this.undo.unshift(() => (had ? Reflect.set(target, name, old) : Reflect.deleteProperty(target, name)));
    value === undefined ? Reflect.deleteProperty(target, name) : Reflect.set(target, name, value);
  },
  restore() {
    for (const undo of this.undo.splice(0)) undo();
  },
};`
)

// standIn adds a declaration to the preamble, once, and returns the name it has there: one that the file does not use.
func (c *conversion) standIn(name, format string, args ...any) string {
	for slices.ContainsFunc(c.All("identifier", "shorthand_property_identifier_pattern"), func(n *syntax.Node) bool { return n.Text() == name }) {
		name += "_"
	}
	if declaration := fmt.Sprintf(format, append([]any{name}, args...)...); !slices.Contains(c.preamble, declaration) {
		c.preamble = append(c.preamble, declaration)
	}
	return name
}
