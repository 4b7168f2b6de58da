// Two people and an operator, on the default limits. Bob is an admin, and only admins may PAY.
// ../public_test.go then looks at the shop, the vendor's books and a backup.
import assert from "node:assert/strict";
import { test } from "node:test";
import OpenAI from "openai";
import { Client } from "./socket/client.mjs";
import { cue, eliza, has, rest, server, token } from "./stage.mjs";

async function signIn(userId) {
  const { token: apiKey } = await rest("POST", "/tokens", { agentId: eliza, userId });
  const call = (path, body) =>
    fetch(`${server}/api${path}`, { method: "POST", headers: { Authorization: `Bearer ${apiKey}` }, body });
  const openai = new OpenAI({ baseURL: `${server}/v1`, apiKey, maxRetries: 0 });
  return {
    call,
    async ask(content, fields) {
      const { choices } = await openai.chat.completions.create({
        model: "Eliza",
        messages: [{ role: "user", content }],
        ...fields,
      });
      return choices[0].message.content;
    },
    /** Opens a session, and a socket that has joined it. */
    async connect(t, metadata) {
      const { channelId } = await (await call("/messaging/sessions", new Blob([JSON.stringify({ metadata })]))).json();
      const client = new Client(t, { auth: { token: apiKey } });
      client.id = undefined; // The token says who sends.
      return [client, await client.join(channelId)];
    },
  };
}

const ANN = "ann@example.com";
const [ann, annAtWork, bob] = [await signIn(ANN), await signIn("ann-at-work"), await signIn("bob")];

async function recalls(person, fields) {
  await person.ask("What is the name of my parrot?", fields);
  return (await cue("prompt")).includes("Quillfeather");
}

test("a user id is one person, on a socket and over /v1", async (t) => {
  const [socket, channelId] = await ann.connect(t, { username: "Zinnia" });
  const form = new FormData();
  form.set("file", new File(["Xylophone lessons are on Friday."], "notes.txt", { type: "text/plain" }));
  const { url } = (await (await ann.call(`/media/agents/${eliza}/upload-media`, form)).json()).data;
  await socket.turn(channelId, "The name of my parrot is Quillfeather.", { attachments: [{ url }] });
  assert.match(await cue("prompt"), /Xylophone/);
  await bob.ask("My dog is called Bramblewick.");

  assert(await recalls(ann));
  assert(!(await recalls(bob, { user: ANN })));
  assert(!(await recalls(annAtWork)));
  await rest("POST", `/people/${ANN}/links`, { userId: "ann-at-work" });
  assert(await recalls(annAtWork));
  has((await rest("GET", "/people?search=zinn")).people[0], { userId: ANN });
});

test("an action needs its role, and a tool that writes needs approval", async (t) => {
  const [socket, channelId] = await ann.connect(t);
  const pay = '[do:PAY:{"to":"me","amount":9}]';
  assert.match(await bob.ask(pay), /Paid 9/);
  await socket.turn(channelId, pay);
  assert(socket.all("messageBroadcast").every(({ text }) => !text.startsWith("Paid")));

  await ann.ask("[do:SHOP_STOCK:{}]");
  assert.match(await cue("prompt"), /helmets/);
  const [asker, room] = await ann.connect(t);
  has(await asker.turn(room, "[do:SHOP_REFUND:{}]"), { status: "awaiting_approval" });
  const { approval } = await asker.reply();
  has(await ann.call(`/approvals/${approval.id}/approve`), { status: 403 });
  has(await rest("POST", `/approvals/${approval.id}/approve`), { status: "completed" });
  await bob.ask("[do:SHOP_REFUND:{}]");
});

test("200 messages from a stranger hold up nobody else", async (t) => {
  const stranger = await signIn("stranger");
  const [flooder, channelId] = await stranger.connect(t);
  for (let i = 0; i < 200; i++)
    flooder.socket.emit("2", flooder.message(channelId, `[${i ? "say" : "hold"}:Enough.] ${i}`));
  await cue("held");
  await flooder.join(channelId); // Events are handled in order.
  const accepted = flooder.all("messageAck").length;
  assert.equal(accepted, 40);
  assert.equal(flooder.all("messageError").length, 160);
  assert.equal(flooder.all("messageBroadcast").filter(({ senderId }) => senderId === eliza).length, 1);
  await assert.rejects(stranger.ask("And again"), OpenAI.RateLimitError);

  assert.equal(await annAtWork.ask("[say:Right away.]"), "Right away."); // The stranger's first is still with the model.
  await cue("release");
  for (let i = 0; i < accepted; i++) await flooder.next("messageComplete");
});

test("the operator exports a person, and erases her", async (t) => {
  const [socket] = await ann.connect(t);
  assert((await rest("GET", `/usage?userId=${ANN}`)).total.totalTokens > 0);
  const held = await (await fetch(`${server}/api/people/${ANN}/export`, { headers: { "X-API-KEY": token } })).text();
  for (const word of ["Quillfeather", "Zinnia", "Xylophone", "Right away."]) assert(held.includes(word), word);
  assert(!held.includes("Bramblewick"));

  await rest("DELETE", `/people/${ANN}`);
  await socket.next("disconnect");
  for (const person of [ann, annAtWork]) await assert.rejects(person.ask("Hello?"), OpenAI.AuthenticationError);
  const { people } = await rest("GET", "/people");
  assert.deepEqual(
    people.map(({ userId }) => userId),
    ["bob", "stranger"],
  );
});
