// The server has no token of its own here, so that a socket which lost its person would be the operator's.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { SignJWT } from "jose";
import { eliza, has, history, rest } from "../stage.mjs";
import { Client } from "./client.mjs";

const issue = (userId, lifetime) => rest("POST", "/tokens", { agentId: eliza, userId, lifetime });

/** Returns a person with a session, and a socket that has joined it. */
async function person(t, userId, token) {
  const issued = await issue(userId);
  const { channelId } = await rest("POST", "/messaging/sessions", { agentId: eliza, userId });
  const client = new Client(t, { auth: { token: token ?? issued.token } });
  client.id = (await client.next("authenticated")).entityId;
  assert.equal(client.id, issued.entityId);
  await client.join(channelId);
  return { client, channelId, issued };
}

test("every event, with another person's token", async (t) => {
  const [ann, bob] = [await person(t, "ann"), await person(t, "bob")];
  const hal = (await rest("GET", "/agents")).agents.find(({ name }) => name === "Hal").id;
  const [channelId, message] = [ann.channelId, "Let me in."];
  const own = { channelId: bob.channelId, message };
  for (const [code, event, payload] of [
    ["NOT_FOUND", "1", { channelId }],
    ["NOT_FOUND", "1", { roomId: channelId }],
    ["NOT_FOUND", "1", { channelId: randomUUID() }],
    ["NOT_FOUND", "message", { type: 1, payload: { channelId } }],
    ["NOT_FOUND", "2", { channelId, message }],
    ["NOT_FOUND", "2", bob.client.message(randomUUID(), message)],
    ["NOT_FOUND", "message", { type: 2, payload: { channelId, message } }],
    ["FORBIDDEN", "2", { ...own, senderId: ann.client.id }],
    ["FORBIDDEN", "2", { ...own, senderId: "ann" }],
    ["FORBIDDEN", "2", { ...own, senderId: eliza }],
    ["FORBIDDEN", "2", { ...own, metadata: { targetAgentId: hal } }],
    ["FORBIDDEN", "2", { ...own, metadata: { targetAgentId: ann.client.id } }],
    ["FORBIDDEN", "2", { ...own, metadata: { attachments: [{ url: `/media/uploads/channels/${channelId}/a.txt` }] } }],
    ["FORBIDDEN", "subscribe_logs"],
    ["FORBIDDEN", "unsubscribe_logs"],
    ["FORBIDDEN", "update_log_filters", { level: "all" }],
    ["FORBIDDEN", "subscribe_approvals"],
    ["FORBIDDEN", "unsubscribe_approvals"],
  ]) {
    bob.client.socket.emit(event, payload);
    has(await bob.client.next("messageError"), { code });
  }
  await ann.client.turn(channelId, "[say:For your eyes.]");
  has(await ann.client.reply(), { text: "For your eyes." });
  await bob.client.join(bob.channelId);
  assert.deepEqual(bob.client.all("messageBroadcast"), []);
  assert.deepEqual(await history(bob.channelId), []);

  const impostor = new Client(t, { auth: { apiKey: bob.issued.token, entityId: ann.client.id } });
  has(await impostor.next("connect_error"), { message: /not the user of this token/ });
});

test("a person sees neither the steps of a turn nor why it failed", async (t) => {
  const { client, channelId } = await person(t, "cy");
  const operator = new Client(t);
  await operator.join(channelId);
  const pay = (to) => `[do:PAY:{"to":"${to}"}]`;
  await operator.turn(channelId, pay("Di"), { source: "client_chat", senderId: "cy" });
  await client.turn(channelId, "[say:Hello.]", { source: "agent_response" });
  has(await client.turn(channelId, "[status:400]"), { status: "failed", error: /could not answer/ });
  has(await operator.next("messageComplete", ({ status }) => status === "failed"), { error: /no luck/ });

  const senders = (socket, wanted) =>
    socket
      .all("messageBroadcast")
      .filter(({ source }) => source === wanted)
      .map(({ senderId }) => senderId);
  assert.deepEqual(senders(operator, "agent_action"), [eliza, eliza]);
  assert.deepEqual(senders(client, "agent_action"), []);
  assert.deepEqual(senders(client, "agent_response"), [eliza, eliza]);
});

test("a socket ends with its token", async (t) => {
  const signed = await new SignJWT()
    .setProtectedHeader({ alg: "HS256" })
    .setSubject("eve")
    .setIssuedAt()
    .setExpirationTime("1h")
    .sign(new TextEncoder().encode(process.env.JWT_SECRET));
  const [revoked, signedIn] = [await person(t, "dot"), await person(t, "eve", signed)];
  const expiring = new Client(t, { auth: { token: (await issue("fay", 2)).token } });
  await rest("DELETE", `/tokens/${revoked.issued.id}`);
  await rest("DELETE", "/tokens?userId=eve");
  for (const client of [revoked.client, signedIn.client, expiring]) {
    has(await client.next("messageError"), { error: /expired or been revoked/ });
    assert.equal(await client.next("disconnect"), "io server disconnect");
    client.socket.connect();
    has(await client.next("connect_error"), { message: /expired or been revoked/ });
  }
});

test("a person who is taken out of a channel hears no more of it", async (t) => {
  const { client, channelId } = await person(t, "gus");
  await rest("PATCH", `/messaging/channels/${channelId}`, { participantCentralUserIds: [eliza] });
  await client.next("channelUpdated");
  const operator = new Client(t);
  await operator.turn(await operator.join(channelId), "[say:Behind his back.]");
  client.socket.emit("1", { channelId });
  has(await client.next("messageError"), { code: "NOT_FOUND" });
  assert.deepEqual(client.all("messageBroadcast"), []);
});

test("a flood is refused, and the room is told", async (t) => {
  const { client, channelId } = await person(t, "mallory");
  for (let n = 0; n < 60; n++) client.socket.emit("2", { channelId, message: `Number ${n}` });
  has(await client.next("messageError"), { code: "RATE_LIMIT_EXCEEDED" });
  await client.next("messageBroadcast", ({ text }) => text.startsWith("Sorry"));
});
