import assert from "node:assert/strict";
import { test } from "node:test";
import { cue, eliza, history, rest, server, token } from "../stage.mjs";
import { button, composer, logIn, open, say, sees, transcript, visit } from "./browser.mjs";

const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

const row = (scope, text) => scope.getByRole("listitem").filter({ hasText: text });

async function inspect(page) {
  await transcript(page).getByRole("link", { name: "Inspect" }).last().click();
  return page.getByRole("complementary", { name: "Run inspector" });
}

async function remove(page, what) {
  await button(page, `Delete ${what}`).click();
  await button(page.getByRole("dialog"), "Delete").click();
}

test("it asks for the token, and keeps it until logging out", async (t) => {
  const page = await visit(t, { loggedIn: false });
  await logIn(page, "a guess");
  await sees(page, "The server did not accept that token.");
  await logIn(page, token);
  await sees(page, "Talk to Eliza");
  await page.reload();
  await button(page, "Log out").click();
  await sees(page, "Server token");
  assert(!(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).includes(token));
});

test("an action is shown, and its run says why each other did not run", async (t) => {
  const page = await visit(t);
  await say(page, 'Is it clear? [do:SKY_FORECAST:{"place": "Oslo"}]');
  await sees(transcript(page), "Afterwards.");
  await page.reload(); // The history tells the same story as the socket.
  await sees(transcript(page), 'place="Oslo"');
  await sees(transcript(page), "Clear over Oslo from 21:00.");

  const run = await inspect(page);
  const verdicts = run.getByRole("region", { name: "Actions" });
  await sees(row(verdicts, "SKY_FORECAST"), "ran");
  await sees(row(verdicts, "SLEW"), "withheld");
  await sees(row(verdicts, "SLEW"), /validate/i);
  await sees(row(verdicts, "TAKE_EXPOSURE"), "The model did not choose these.");
  assert.match(await run.locator(".figures").textContent(), /Tokens in20Tokens out2$/);
  await sees(run.locator(".span.provider"), "DOME");

  const call = run.locator(".span.model").last();
  await call.locator("summary").click();
  const shown = await call.locator("figure", { hasText: "Prompt: system" }).locator("pre").textContent();
  assert((await cue("prompt")).startsWith(`system: ${shown}\n`), "the prompt is not the one that the model got");
  await page.keyboard.press("Escape");
  await run.waitFor({ state: "detached" });
});

test("an action is completed by keyboard, and a failure has its cause", async (t) => {
  const page = await visit(t);
  await composer(page).pressSequentially("/skyf");
  for (const key of ["Tab", "p", "Tab"]) await page.keyboard.press(key);
  await page.keyboard.type("Lima");
  assert.equal(await composer(page).inputValue(), "/SKY_FORECAST place=Lima");
  await page.keyboard.press("Enter");
  await sees(transcript(page), "Clear over Lima from 21:00.");

  await say(page, '/SKY_FORECAST place="Lima');
  await sees(page.getByRole("alert"), /Write name=value/);
  assert.equal(await composer(page).inputValue(), '/SKY_FORECAST place="Lima');

  await say(page, "/TAKE_EXPOSURE ");
  await transcript(page).locator(".step", { hasText: "the camera does not answer" }).click();
  await sees(row(await inspect(page), "TAKE_EXPOSURE"), /the camera does not answer/);
});

test("a call waits until it is approved, and one that is denied does not run", async (t) => {
  const page = await visit(t);
  const cards = transcript(page).getByRole("region", { name: "Approval of BOOK_TELESCOPE" });
  await say(page, '[do:BOOK_TELESCOPE:{"hours": 2}]');
  await sees(cards, /"hours": 2/);
  assert.equal(await page.getByText("The telescope is yours").count(), 0);
  await button(cards, "Approve").click();
  await sees(cards, "approved");
  await sees(transcript(page), "The telescope is yours for 2 hours.");

  await say(page, "/BOOK_TELESCOPE hours=9");
  await open(page, "Approvals 1");
  await sees(page, "Inspect the run that asked");
  await button(page, "Deny").click();
  await page.getByLabel("Reason").fill("Clouds are coming");
  await page.keyboard.press("Enter");
  await sees(page, "Nothing waits for you");
  await page.goBack();
  await sees(cards.last(), "denied");
  await sees(cards.last(), "Clouds are coming");
  assert.equal(await page.getByText("yours for 9 hours").count(), 0);
});

test("a turn is stopped, and tried again", async (t) => {
  const page = await visit(t);
  await say(page, "[hold:**At last.**]");
  await cue("held");
  await button(page, "Stop").click();
  await sees(transcript(page), "cancelled");
  await button(page, "Retry").click();
  await cue("held");
  await cue("release");
  await sees(transcript(page).locator(".agent strong"), "At last.");
  await button(page, "Stop").waitFor({ state: "detached" });
});

test("markup stays text, whoever wrote it", async (t) => {
  const page = await visit(t);
  const beacon = `${server}/beacon`;
  const fetched = [];
  page.on("request", (request) => request.url() === beacon && fetched.push(request));
  const tags = "<img src=/beacon onerror=window.ran=1><script>window.ran=1</script><iframe src=/beacon></iframe>";
  const markdown = `**bold** [run](javascript:window.ran=1) [run](&#106;avascript:window.ran=1) ![picture](${beacon})`;
  await say(page, `${tags}\n\n${markdown}\n\n| a |\n|---|\n| <b>b</b> |\n\n[say:${tags}]`);
  await sees(transcript(page).locator(".agent"), tags);
  await say(page, `/SKY_FORECAST ${JSON.stringify({ place: tags })}`);
  await sees(transcript(page).locator(".step"), `Clear over ${tags} from 21:00.`);
  await sees(transcript(page).locator("strong"), "bold");
  await sees(transcript(page).getByRole("cell"), "<b>b</b>");
  const links = await page.locator(".markdown a").evaluateAll((all) => all.map(({ href }) => href));
  assert.deepEqual(links, [beacon]);

  const elements = page.locator("#app :is(img, script, iframe, b)");
  await sees(await inspect(page), "Timeline");
  assert.equal(await elements.count(), 0);
  await open(page, "Memory");
  await sees(page.getByRole("main"), /<script>/);
  assert.equal(await elements.count(), 0);
  assert.deepEqual([await page.evaluate(() => window.ran), fetched], [undefined, []]);
});

test("the browser refuses to make markup of a string", async (t) => {
  const page = await visit(t, { allowed: /TrustedHTML/ });
  await assert.rejects(
    page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>b</b>")),
    /TrustedHTML/,
  );
});

test("a file is attached, and fetched again with the token", async (t) => {
  const page = await visit(t);
  await page.locator("input[type=file]").setInputFiles(file("log.txt", "Seeing was good."));
  await button(page, "Remove log.txt").waitFor();
  await say(page, "[say:Noted.]");
  await sees(transcript(page), "Noted.");
  const [download] = await Promise.all([page.waitForEvent("download"), button(transcript(page), "log.txt").click()]);
  assert.equal((await (await download.createReadStream()).toArray()).join(""), "Seeing was good.");
});

test("a reply names its source, and the file that was not read", async (t) => {
  const page = await visit(t);
  await page
    .locator("input[type=file]")
    .setInputFiles([file("dome.md", "# <b>Shutter\nIt opens in 94 seconds."), file("blank.txt", " ")]);
  await button(page, "Remove dome.md").waitFor();
  await button(page, "Remove blank.txt").waitFor();
  await say(page, "How fast is it? [say:94 seconds.]");
  for (const load of [() => {}, () => page.reload()]) {
    await load();
    await sees(transcript(page), "Source: dome.md: <b>Shutter");
    await sees(transcript(page), "Not read: blank.txt: it has no text");
  }
});

test("a document is uploaded, recalled, searched and deleted", async (t) => {
  const page = await visit(t, { route: { view: "knowledge" } });
  await sees(page, "No documents yet");
  await page.locator("input[type=file]").setInputFiles(file("mirror.md", "The mirror is recoated every March. <b>"));
  await sees(row(page, "mirror.md"), /1 passage/);

  await open(page, "Chat");
  const posted = page.waitForRequest((request) => request.method() === "POST" && request.url().endsWith("/messages"));
  await say(page, "When is the mirror recoated? [say:Yearly.]");
  assert.equal((await posted).postDataJSON().metadata.timezone, "Asia/Tokyo");
  await sees(transcript(page), "Yearly.");
  const quote = row((await inspect(page)).getByRole("region", { name: "Recalled" }), "mirror.md");
  await sees(quote, "has mirror, recoated");
  await sees(quote, "The mirror is recoated every March. <b>");
  await page.keyboard.press("Escape");

  await open(page, "Knowledge");
  await page.getByRole("searchbox").fill("recoated");
  await sees(page, /The mirror is recoated every March/);
  await page.getByRole("searchbox").fill("");
  await remove(page, "mirror.md");
  await sees(page, "No documents yet");
});

test("a plugin shows its parts and its panel, and an action is tried from a form", async (t) => {
  const page = await visit(t, { route: { view: "plugins" } });
  await row(page, "Runs the dome").getByRole("link").click();
  await sees(page.getByRole("region", { name: "providers" }), "DOME");
  await sees(page.frameLocator("iframe"), "The dome is shut");
  await button(page, "Try SKY_FORECAST").click();
  await page.getByLabel("place").fill("Quito");
  await page.getByLabel("nights").fill("3");
  await button(page, "Run").click();
  await sees(page, /nights=3/);
  await sees(page, "Clear over Quito from 21:00.");
});

test("memories, tasks and usage are listed", async (t) => {
  const page = await visit(t);
  await say(page, "I keep a quokka. [say:Good.]");
  await sees(transcript(page), "Good.");
  await open(page, "Usage");
  assert.match(await page.getByRole("slider").first().getAttribute("aria-valuetext"), /\d+ input, 0 cached/);
  await open(page, "Memory");
  const reply = page.getByText("Good.", { exact: true });
  await reply.waitFor();
  await page.getByRole("searchbox").fill("quokka");
  await reply.waitFor({ state: "detached" });
  await remove(row(page, "quokka"), "this memory");
  await sees(page, "Nothing matches");
  await open(page, "Tasks");
  await sees(row(page, "LOG_SEEING"), "scheduled");
  await remove(page, "LOG_SEEING");
  await sees(page, "No tasks");
});

test("a character is checked before it is saved, and its secrets are never read", async (t) => {
  const page = await visit(t, { route: { view: "character" } });
  await page.getByLabel("Name", { exact: true }).fill("");
  await sees(page.getByRole("alert"), /^name/);
  assert(await button(page, "Save").isDisabled());
  await button(page, "Discard").click();
  await page.getByLabel("Topics").fill("comets\n\nnebulae");
  await button(page, "Save").click();
  await sees(page, "Saved.");
  assert.deepEqual((await rest("GET", `/agents/${eliza}`)).topics, ["comets", "nebulae"]);

  await button(page, "Add a secret").click();
  await page.getByRole("dialog").getByLabel("Name").fill("DOME_KEY");
  await page.getByLabel("Value").fill("key-of-the-dome");
  const stored = page.waitForResponse((got) => got.request().method() === "PATCH");
  await page.keyboard.press("Enter");
  assert(!(await (await stored).text()).includes("key-of-the-dome"));
  await button(page, "Replace DOME_KEY").waitFor();
  await button(page, "JSON").click();
  assert.doesNotMatch(await page.getByLabel("The character as JSON").inputValue(), /DOME_KEY/);
});

test("an agent that lacks a parameter is given it, and started", async (t) => {
  const { id } = await rest("POST", "/agents", { characterJson: { name: "Vault", plugins: ["keyed"] } });
  const page = await visit(t, { route: { agent: id }, allowed: /status of 422/ });
  t.after(() => rest("DELETE", `/agents/${id}`));
  await button(page, "Start Vault").click();
  await button(page, "Set VAULT_KEY").click();
  await page.getByLabel("Value").fill("key-of-the-vault");
  await page.keyboard.press("Enter");
  await sees(row(page, "VAULT_KEY"), "set");
  await button(page, "Start Vault").click();
  await sees(page, "Talk to Vault");
});

test("every view fits a phone", async (t) => {
  const page = await visit(t, { width: 360 });
  for (const view of ["Runs", "Approvals", "Plugins", "Character", "Memory", "Knowledge", "Tasks", "Usage", "Chat"]) {
    await button(page, "Menu").click();
    await open(page, view);
    await page.waitForFunction((name) => document.title.startsWith(name) && !document.querySelector(".loading"), view);
    const tooWide = (all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.className || e.tagName);
    assert.deepEqual(await page.locator("html, .scroll, .bar").evaluateAll(tooWide), [], view);
  }
});

test("the theme follows the system until one is chosen", async (t) => {
  const page = await visit(t, { colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert((await red()) < 64);
  await button(page, "light").click();
  await page.reload();
  assert((await red()) > 192);
});

test("it reconnects by itself, and keeps what could not be sent", async (t) => {
  const item = crypto.randomUUID();
  const page = await visit(t, { route: { item }, allowed: /net::ERR_|WebSocket connection/ });
  await say(page, "[say:Before.]");
  await sees(transcript(page), "Before.");
  await button(page, "Retry").waitFor();
  await cue("kill");
  await sees(page, /The connection is lost/);
  await say(page, "[say:After.]");
  await sees(page.getByRole("alert"), /cannot be reached/);
  await cue("start");
  await page.getByText("The connection is lost").waitFor({ state: "detached" });
  await button(page, "Send").click();
  // A draft has the text too, before the reply is stored.
  await button(transcript(page).getByRole("article").filter({ hasText: "After." }), "Retry").waitFor();
  assert.deepEqual(await history(item), ["[say:Before.]", "Before.", "[say:After.]", "After."]);
});
