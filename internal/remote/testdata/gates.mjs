// Actions with each form of ElizaOS 2.0's role gate, and one that runs the others by itself.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

const gates = {
  OPEN: { roleGate: { minRole: "GUEST" } },
  MIN_OWNER: { roleGate: { minRole: "OWNER" } },
  MIN_USER: { roleGate: { minRole: " user" } },
  ANY_OF: { roleGate: { anyOf: ["OWNER"], roles: ["ADMIN"] } },
  ALL_OF: { roleGate: { allOf: ["ADMIN", "OWNER"] } },
  NONE_OF: { roleGate: { noneOf: ["GUEST"] } },
  IN_CONTEXT: { contextGate: { roleGate: { minRole: "OWNER" } }, roleGate: { minRole: "ADMIN" } },
  ODD_ROLE: { roleGate: { minRole: "WIZARD" } },
  ODD_KEY: { roleGate: { maxRole: "GUEST" } },
  ODD_GATE: { roleGate: "OWNER" },
  CALL_MCP_TOOL: {},
  BY_SETTING: {},
};

const actions = Object.entries(gates).map(([name, gate]) => ({
  name,
  description: name,
  ...gate,
  validate: async () => true,
  handler: async () => ({ success: true }),
}));

const tryAll = {
  name: "TRY_ALL",
  description: "Lists the actions that are valid, and those that run",
  async handler(runtime, message, state) {
    const [valid, ran] = [[], []];
    for (const action of runtime.actions.filter(({ name }) => name in gates)) {
      if (await action.validate(runtime, message, state)) valid.push(action.name);
      await runtime.processActions(message, [{ content: { actions: [action.name] } }], state);
      if (runtime.getActionResults(message.id)[0].success) ran.push(action.name);
    }
    return { success: true, text: `${valid.join(" ")}; ${ran.join(" ")}` };
  },
};

/** Hands in messages as a connector does. */
async function flood(runtime) {
  const [entityId, roomId, heard] = [randomUUID(), randomUUID(), []];
  for (const text of ["One", "Two", "Three"]) {
    const message = { entityId, roomId, content: { text } };
    const result = await runtime.messageService.handleMessage(runtime, message, (reply) => heard.push(reply.text));
    heard.push(result.didRespond);
  }
  assert.match(heard.join(" "), /^OK\. true Sorry, [^.]*\. [^.]*\. false false$/);
}

const tests = [{ name: "limits", tests: [{ name: "flood", fn: flood }] }];

export default { name: "guest", description: "Has gated actions", actions: [...actions, tryAll], tests };
