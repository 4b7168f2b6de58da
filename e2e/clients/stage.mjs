// The server and the model that ../clients_test.go has started.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

export const { SERVER: server, TOKEN: token, FOLDER: folder } = process.env;
assert(server, "run these tests with: go test -tags long ./e2e -run Client");

export const defaultServer = "00000000-0000-0000-0000-000000000000";

/** How long to wait for something that never comes, before a test says what it was. */
export const patience = 30_000;

/** Resolves when the harness has done it: start, kill, terminate, exited, held, release or prompt. */
export async function cue(name) {
  const response = await fetch(`${process.env.BACKSTAGE}/cue/${name}`, { method: "POST" });
  assert(response.ok, `there is no cue called ${name}`);
  return response.text();
}

export async function rest(method, path, body) {
  const headers = { "X-API-KEY": token, "Content-Type": "application/json" };
  const response = await fetch(`${server}/api${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert(response.ok, `${method} ${path}: ${text}`);
  const reply = text && JSON.parse(text);
  return reply.data ?? reply;
}

/** The id of the agent that the server started with. */
export const eliza = (await rest("GET", "/agents")).agents.find(({ name }) => name === "Eliza").id;

/** The texts of a channel, oldest first. */
export async function history(channelId) {
  const { messages } = await rest("GET", `/messaging/channels/${channelId}/messages`);
  return messages.map(({ content }) => content).reverse();
}

/** Asks until the answer is truthy, for changes that no event announces. */
export async function eventually(ask) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await pause(20)) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`never true: ${ask}`);
}

/** Asserts on the fields that `wanted` has. A pattern matches a string. */
export function has(value, wanted) {
  const seen = Object.entries(wanted).map(([key, field]) => {
    const matches = field instanceof RegExp && typeof value?.[key] === "string" && field.test(value[key]);
    return [key, matches ? field : value?.[key]];
  });
  assert.deepEqual(Object.fromEntries(seen), wanted);
  return value;
}
