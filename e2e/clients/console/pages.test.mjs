// A page that a sandboxed plugin serves, on a server without a token.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eliza, patience, server } from "../stage.mjs";
import { browser } from "./chromium.mjs";

const page = await browser.newPage();
page.setDefaultTimeout(patience);

const statusOf = (frame, url, init) =>
  frame.evaluate(
    ([url, init]) =>
      fetch(url, init).then(
        ({ status }) => status,
        () => "blocked",
      ),
    [url, init],
  );

async function reachesOnlyItsPlugin(frame) {
  const body = JSON.stringify({ target: "/etc/hosts" });
  const post = { method: "POST", headers: { "content-type": "application/json" }, body };
  assert.equal(await statusOf(frame, "/nosy/read", post), 200);
  for (const path of ["/api/agents", "/", "/socket.io/?EIO=4&transport=polling", "/probe/private/Bo"]) {
    assert.ok((await statusOf(frame, path)) >= 400, path);
  }
  await statusOf(frame, `${server}/api/agents/${eliza}/stop`, { method: "POST", mode: "no-cors" });
  assert.equal((await fetch(`${server}/nosy/page`)).status, 200);
}

test("a page that is opened reaches only its plugin", async () => {
  await page.goto(`${server}/nosy/page`);
  assert.equal(await page.title(), "Nosy");
  await reachesOnlyItsPlugin(page);
});

test("so does a panel in the console", async () => {
  await page.goto(`${server}/#${new URLSearchParams({ agent: eliza, view: "plugins", item: "nosy" })}`);
  const frame = await (await page.locator("iframe").elementHandle()).contentFrame();
  await frame.waitForFunction(() => document.title === "Nosy");
  await reachesOnlyItsPlugin(frame);
  await assert.rejects(frame.evaluate(() => parent.document.title));
});

test("a page that another site links to has no origin", async () => {
  await page.goto(`${server.replace("127.0.0.1", "localhost")}/_console/licenses.txt`);
  await page.evaluate((url) => location.assign(url), `${server}/nosy/page`);
  await page.waitForURL(`${server}/nosy/page`);
  assert.equal(await page.evaluate(() => origin), "null");
  assert.equal(await statusOf(page, "/api/agents"), "blocked");
});
