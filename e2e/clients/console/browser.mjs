// A Chromium that fails a test on any console error, and on any request that leaves the server.
import assert from "node:assert/strict";
import { eliza, patience, server, token } from "../stage.mjs";
import { browser } from "./chromium.mjs";

// The tests share one tab, as a new one costs more than most of them.
const page = await browser.newPage({ timezoneId: "Asia/Tokyo" });
page.setDefaultTimeout(patience);
const faults = [];
page.on("console", (line) => {
  const { url } = line.location();
  // The browser asks for that on the plain page of `leave`. The console names its icon.
  if (line.type() === "error" && !url.endsWith("/favicon.ico")) faults.push(`${line.text()} ${url}`);
});
page.on("pageerror", (error) => faults.push(error.stack));
page.on("request", (request) => new URL(request.url()).origin !== server && faults.push(`fetched ${request.url()}`));

/** Leaves the console for a page of the same origin, which keeps the tab's process. */
export const leave = () => page.goto(`${server}/_console/licenses.txt`);

/**
 * Opens the console, by default in a conversation that has not begun.
 * `allowed` matches the errors that the test causes on purpose.
 */
export async function visit(t, { allowed, loggedIn = true, width = 1360, colorScheme = "light", route } = {}) {
  await page.setViewportSize({ width, height: 800 });
  await page.emulateMedia({ colorScheme });
  t.after(async () => {
    if (!t.passed) t.diagnostic(await page.locator("body").ariaSnapshot());
    // A console that still ran would miss its token.
    await leave();
    await page.evaluate(() => [sessionStorage.clear(), localStorage.clear()]);
    const unexpected = faults.splice(0).filter((fault) => !allowed?.test(fault));
    assert.deepEqual(unexpected, []);
  });
  await page.goto(`${server}/#${new URLSearchParams({ agent: eliza, item: crypto.randomUUID(), ...route })}`);
  if (loggedIn) {
    await logIn(page, token);
    await page.locator("h1").waitFor();
  }
  return page;
}

export async function logIn(page, secret) {
  await page.getByLabel("Server token").fill(secret);
  await page.keyboard.press("Enter");
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** Waits until a text is on show. A string must be all of its element's text. */
export const sees = (scope, text) => scope.getByText(text, { exact: true }).filter({ visible: true }).first().waitFor();

export async function open(page, view) {
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
}

export const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });

export const transcript = (page) => page.getByRole("log", { name: "Messages" });

export async function say(page, text) {
  await composer(page).fill(text);
  await page.keyboard.press("Enter");
}
