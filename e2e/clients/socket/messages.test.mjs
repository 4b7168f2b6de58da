import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { defaultServer, eliza, has, history, rest } from "../stage.mjs";
import { Client } from "./client.mjs";

const forms = {
  numbered: (socket, type, payload) => socket.emit(String(type), payload),
  typed: (socket, type, payload) => socket.emit("message", { type, payload }),
};

for (const [form, emit] of Object.entries(forms)) {
  test(`a conversation in ${form} events`, async (t) => {
    const [sender, other, outsider] = [new Client(t), new Client(t), new Client(t)];
    const channelId = randomUUID();
    const where = { channelId, roomId: channelId };
    emit(sender.socket, 1, { channelId, agentId: eliza, entityId: sender.id, messageServerId: defaultServer });
    emit(other.socket, 1, { roomId: channelId });
    has(await sender.next("channel_joined"), { ...where, agentId: eliza, message: /./ });
    has(await other.next("room_joined"), where);
    await outsider.join();

    const answer = 'Grüße, 世界 🙂 <b>"quoted"</b> & more.';
    const [text, messageId] = [`[say:${answer}]`, randomUUID()];
    emit(sender.socket, 2, sender.message(channelId, text, { messageId, senderName: "Sam", source: "client_chat" }));
    const ack = await sender.next("messageAck");
    has(ack, { ...where, clientMessageId: messageId, status: "received_by_server_and_processing" });

    for (const client of [sender, other]) {
      const end = await client.next("messageComplete");
      assert.deepEqual(end, { ...where, agentId: eliza, messageId: ack.messageId, status: "completed" });
      const [asked, reply] = client.all("messageBroadcast");
      has(asked, { ...where, id: ack.messageId, senderId: sender.id, senderName: "Sam", text, source: "client_chat" });
      has(asked, { messageServerId: defaultServer, clientMessageId: client === sender ? messageId : undefined });
      has(reply, { ...where, senderId: eliza, senderName: "Eliza", text: answer, source: "agent_response" });
      has(reply, { serverId: defaultServer, actions: ["REPLY"], inReplyTo: asked.id });
      assert(asked.createdAt <= reply.createdAt && reply.createdAt <= Date.now());

      const chunks = client.all("messageStreamChunk");
      assert(chunks.length > 1);
      assert.equal(chunks.map(({ chunk }) => chunk).join(""), answer);
      for (const [index, chunk] of chunks.entries())
        has(chunk, { index, messageId: reply.id, agentId: eliza, channelId });
      assert.deepEqual(
        client.events.map(({ name }) => name).filter((name) => name !== "messageAck"),
        [
          "connect",
          "authenticated",
          "connection_established",
          "channel_joined",
          "room_joined",
          "messageBroadcast",
        ].concat(
          chunks.map(() => "messageStreamChunk"),
          ["messageBroadcast", "messageComplete"],
        ),
      );
    }
    await outsider.catchUp();
    assert.deepEqual(other.all("messageAck"), []);
    assert(!JSON.stringify(outsider.events).includes(channelId));
    assert.deepEqual(await history(channelId), [text, answer]);
  });
}

test("messages sent without waiting are answered in order", async (t) => {
  const client = new Client(t);
  const channelId = await client.join();
  const texts = ["One.", "Two.", "Three.", "Four.", "Five."];
  for (const text of texts) client.socket.emit("2", client.message(channelId, `[say:${text}]`));
  for (const text of texts) has(await client.reply(), { text });
});

test("attachments are broadcast", async (t) => {
  const client = new Client(t);
  const attachment = { id: "a1", title: "notes.txt", text: "Buy milk." };
  await client.turn(await client.join(), "", { attachments: [attachment] });
  has((await client.next("messageBroadcast")).attachments[0], attachment);
});

test("a chat client sees each action start and end", async (t) => {
  const client = new Client(t);
  const progress = () => client.all("messageBroadcast").filter(({ source }) => source === "agent_action");
  const pay = '[do:PAY:{"to":"Bo","amount":5}]';
  await client.turn(await client.join(), pay, { source: "a_bot" });
  assert.deepEqual(progress(), []);
  has(await client.reply(), { text: "Paid 5 to Bo." });

  for (const [order, action, actionStatus] of [
    [pay, "PAY", "completed"],
    ["[do:PANIC:{}]", "PANIC", "failed"],
  ]) {
    client.events.length = 0;
    await client.turn(await client.join(), order, { source: "client_chat" });
    const [started, ended, ...more] = progress();
    has(started, { senderId: eliza, text: `Executing action: ${action}` });
    has(started.rawMessage, { type: "agent_action", actionStatus: "executing", actionResult: undefined });
    has(ended, { id: started.id, text: started.text });
    has(has(ended.rawMessage, { actionStatus }).actionResult, { success: actionStatus === "completed" });
    assert(ended.updatedAt >= started.updatedAt);
    assert.deepEqual(more, []);
    assert.doesNotMatch(JSON.stringify(client.events), /goroutine|\.go:/);
  }
});

for (const [order, status, error] of [
  ["[do:IGNORE:{}]", "ignored", undefined],
  ["[status:400]", "failed", /no luck/],
]) {
  test(`a turn that is ${status} ends too`, async (t) => {
    const client = new Client(t);
    has(await client.turn(await client.join(), order), { status, error, agentId: eliza });
    assert.equal(client.all("messageComplete").length, 1);
    assert.deepEqual([...client.all("messageError"), ...client.all("messageStreamError")], []);
    assert.doesNotMatch(JSON.stringify(client.events), /sk-model-key/);
  });
}

test("a reply that breaks off is taken back", async (t) => {
  const client = new Client(t);
  const channelId = await client.join();
  has(await client.turn(channelId, "[cut:Half of a thought,]"), { status: "failed" });
  const chunks = client.all("messageStreamChunk");
  const partialText = "Half of a thought,";
  assert.equal(chunks.map(({ chunk }) => chunk).join(""), partialText);
  const [failure] = client.all("messageStreamError");
  has(failure, { messageId: chunks[0].messageId, channelId, agentId: eliza, partialText, error: /broke off/ });
  assert(!(await history(channelId)).includes(partialText));
});

test("a message that is sent again is one message", async (t) => {
  const [sender, other] = [new Client(t), new Client(t)];
  const channelId = await other.join(await sender.join());
  const end = await sender.turn(channelId, "[say:Once.]", { messageId: "m1" });
  // The sender may have missed the end, and would wait for it for ever.
  assert.deepEqual(await sender.turn(channelId, "[say:Once.]", { messageId: "m1" }), end);
  await sender.turn(channelId, "[say:Next.]");
  await other.catchUp();
  const texts = ["[say:Once.]", "Once.", "[say:Next.]", "Next."];
  assert.deepEqual(await history(channelId), texts);
  assert.deepEqual(
    other.all("messageBroadcast").map(({ text }) => text),
    texts,
  );
  assert.equal(other.all("messageComplete").length, 2);
});

test("a session's reply comes over the socket", async (t) => {
  const client = new Client(t);
  const { sessionId, channelId } = await rest("POST", "/messaging/sessions", { agentId: eliza, userId: client.id });
  await client.join(channelId);
  const { userMessage } = await rest("POST", `/messaging/sessions/${sessionId}/messages`, {
    content: "[say:By REST.]",
  });
  has(await client.next("messageComplete"), { messageId: userMessage.id, status: "completed" });
  has(await client.next("messageBroadcast"), { text: "By REST.", senderId: eliza, channelId });
  assert(client.all("messageStreamChunk").length > 1);

  await client.turn(channelId, "[say:By socket.]");
  const { messages } = await rest("GET", `/messaging/sessions/${sessionId}/messages`);
  assert.deepEqual(
    messages.map(({ content }) => content),
    ["By socket.", "[say:By socket.]", "By REST.", "[say:By REST.]"],
  );
});

test("changes to a channel are announced", async (t) => {
  const client = new Client(t);
  const channelId = await client.join();
  const channel = `/messaging/channels/${channelId}`;
  const { messageId } = await client.turn(channelId, "[say:Hello.]");

  await rest("PATCH", channel, { name: "Renamed" });
  has(has(await client.next("channelUpdated"), { channelId }).updates, { id: channelId, name: "Renamed" });
  await rest("POST", `${channel}/messages`, { author_id: client.id, content: "[say:Posted.]" });
  has(await client.next("messageBroadcast", ({ text }) => text === "[say:Posted.]"), { senderId: client.id });
  await client.next("messageComplete");
  await rest("DELETE", `${channel}/messages/${messageId}`);
  assert.deepEqual(await client.next("messageDeleted"), { channelId, messageId });
  await rest("DELETE", `${channel}/messages`);
  assert.deepEqual(await client.next("channelCleared"), { channelId });
  await rest("DELETE", channel);
  assert.deepEqual(await client.next("channelDeleted"), { channelId });
});

test("a subscriber gets the log, filtered", async (t) => {
  const client = new Client(t);
  const log = async (level, message) => {
    await rest("POST", "/server/logs", { logs: [{ level, message }] });
    await client.catchUp();
    return client.all("log_stream").find(({ payload }) => payload.msg.includes(message));
  };
  const filter = (filters) => {
    client.socket.emit("update_log_filters", filters);
    return client.next("log_filters_updated");
  };
  assert.equal(await log("error", "before subscribing"), undefined);
  client.socket.emit("subscribe_logs");
  has(await client.next("log_subscription_confirmed"), { subscribed: true });
  const { payload } = has(await log("info", "while subscribed"), { type: "log_entry" });
  assert.equal(typeof has(payload, { level: 30 }).time, "number");

  assert.deepEqual(await filter({ level: "warn" }), { success: true, filters: { level: "warn" } });
  assert.equal(await log("info", "below the level"), undefined);
  assert(await log("error", "above the level"));
  has(await filter({ agentName: "Eliza" }), { filters: { agentName: "Eliza", level: "warn" } });
  assert.equal(await log("error", "of no agent"), undefined);
  for (const level of [7, "loud"]) has(await filter({ level }), { success: false, error: /level/ });

  await filter({ agentName: "all" });
  assert(await log("error", "of anyone"));
  client.socket.emit("unsubscribe_logs");
  has(await client.next("log_subscription_confirmed"), { subscribed: false });
  assert.equal(await log("error", "after unsubscribing"), undefined);
});

test("a bad request is explained, and the socket goes on", async (t) => {
  const client = new Client(t);
  const channelId = await client.join();
  const message = (fields) => client.message(channelId, "Hello", fields);
  for (const [event, payload, error] of [
    ["1", undefined, /channelId/],
    ["1", {}, /channelId/],
    ["1", { channelId: "lobby" }, /UUID/],
    ["1", () => {}, /channelId/],
    ["2", "text", /object/],
    ["2", [1], /object/],
    ["2", Buffer.from("bytes"), /./],
    ["2", message({ message: " " }), /empty/],
    ["2", message({ message: 7 }), /message/],
    ["2", message({ message: "x".repeat(500_000) }), /MAX_MESSAGE_LENGTH/],
    ["2", message({ senderId: "me" }), /UUID/],
    ["2", message({ messageServerId: randomUUID() }), /server/],
    ["message", { type: 9, payload: {} }, /type must be 1/],
    ["message", { type: 2 }, /payload/],
    ["message", null, /type/],
  ]) {
    client.socket.emit(event, payload);
    has(await client.next("messageError"), { error });
  }
  client.socket.emit("message", { type: 2, payload: message({ message: "", messageId: "m7" }) });
  has(await client.next("messageError"), { clientMessageId: "m7" });
  client.socket.emit("no_such_event", {});
  await client.turn(channelId, "[say:Fine.]");
  assert.deepEqual(await history(channelId), ["[say:Fine.]", "Fine."]);
});
