// Running `rps` and a browser. tests/browser.rs puts `rps` on the PATH, and gives a folder to work in.

import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export { assert, sleep };
export const PHONE = { viewport: { width: 360, height: 740 } };
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);
const complaints = [];
const cleanups = [];
const openPages = [];

export const which = (program) => execSync(`command -v ${program}`).toString().trim();

/** The JSON of a command. A string is split at its spaces. */
export function rps(words, ...whole) {
  return JSON.parse(execFileSync("rps", ["--json", ...words.split(" "), ...whole], { maxBuffer: Infinity }));
}

/** A command that keeps running, with the fields of its first line. */
export async function serve(words) {
  const child = spawn("rps", ["--json", ...words.split(" ")], { stdio: ["ignore", "pipe", "ignore"] });
  const kill = async (signal = "SIGTERM") => child.kill(signal) && once(child, "exit");
  cleanups.push(() => child.kill("SIGCONT") && kill());
  // A page shows its text before its scripts have come, and would be left without them.
  const stop = async (signal) => {
    await Promise.all(openPages.map((page) => page.waitForLoadState()));
    return kill(signal);
  };
  const [line] = await once(createInterface(child.stdout), "line");
  assert(!line.includes('"error"'), line);
  return { ...JSON.parse(line), child, stop };
}

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanups.push(() => server.close().closeAllConnections());
  return server.address().port;
}

/** Passes a request on to `url`, and gives the reply. */
export function forward(incoming, url, headers = incoming.headers) {
  return new Promise((resolve, reject) => {
    incoming.pipe(request(url, { method: incoming.method, headers }, resolve).on("error", reject));
  });
}

/** A network in front of `url` that can be slow, or go down: now, or once it has carried a transaction. */
export async function network(url) {
  const state = { isDown: false, failsAfterATransaction: false, deliversLastReply: false, postDelayMs: 0 };
  const port = await listen(createServer(async (incoming, outgoing) => {
    if (incoming.method === "POST") await sleep(state.postDelayMs);
    const reply = state.isDown ? undefined : await forward(incoming, url + incoming.url).catch(() => undefined);
    const isLast = state.failsAfterATransaction && incoming.url.startsWith("/v1/transactions") && incoming.method === "POST";
    state.isDown ||= isLast;
    if (!reply || (state.isDown && !(isLast && state.deliversLastReply))) outgoing.destroy();
    else reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  }));
  return Object.assign(state, { url: `http://127.0.0.1:${port}` });
}

/** A player's page, whose `rps ui` reaches its node through a network that can fail. */
export async function remotePlayer() {
  const node = await serve("node --listen 127.0.0.1:0 --home node");
  const link = await network(node.url);
  const ui = await serve(`ui --node ${link.url}`);
  return { node, link, page: await open(await launch(), ui.url), ask: (words) => rps(`${words} --node ${node.url}`) };
}

export async function launch(engine = chromium, options = {
  executablePath: process.env.CHROMIUM ?? which("chromium"),
  args: ["--disable-quic", "--disable-background-networking", "--disable-component-update"],
}) {
  const browser = await engine.launch(options);
  cleanups.push(() => browser.close());
  return browser;
}

/** A page with cookies of its own, on which any dialog, script error or foreign request is a failure. */
export async function open(browser, url, options = {}) {
  const page = await (await browser.newContext(options)).newPage();
  openPages.push(page);
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("dialog", (dialog) => complaints.push(`dialog: ${dialog.message()}`));
  page.on("pageerror", (error) => complaints.push(`script: ${error}`));
  page.on("console", (line) => /Content.Security/.test(line.text()) && complaints.push(line.text()));
  page.on("request", (sent) => sent.url().startsWith("http") && new URL(sent.url()).hostname !== "127.0.0.1" && complaints.push(sent.url()));
  await page.goto(url);
  return page;
}

export const button = (page, name) => page.getByRole("button", { name });
export const headline = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
export const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

export const visibleText = (page) => page.locator("body").innerText();
export const errorCleared = (page) => page.getByRole("alert").waitFor({ state: "detached" });

export async function eventually(what, holds) {
  for (const start = Date.now(); !(await holds()); await sleep(100)) {
    assert(Date.now() - start < PATIENCE_MS, `gave up waiting until ${what}`);
  }
}

export async function move(page, round, gesture) {
  await sees(page, `Your move for round ${round}`);
  await button(page, gesture).click();
}

export async function guest(browser, link, nickname, options = PHONE) {
  const page = await open(browser, link, options);
  await page.getByLabel("Nickname").fill(nickname);
  await button(page, "Start playing").click();
  await page.locator("#wallet").waitFor();
  return page;
}

/** Starts a best of three against a computer that always plays rock. */
export async function practise(page) {
  await page.getByLabel("Computer plays").selectOption("constant");
  await button(page, "Play the computer").click();
  await sees(page, "Your move for round 1");
}

export async function beatTheComputer(page) {
  await practise(page);
  await move(page, 1, "paper");
  await move(page, 2, "paper");
  await headline(page, "You won");
}

/** Runs the scenario that the command line names. */
export async function run(scenarios) {
  const [folder, name] = process.argv.slice(2);
  process.chdir(folder);
  try {
    await scenarios[name]();
    assert.deepEqual(complaints, []);
  } finally {
    for (const cleanup of cleanups.reverse()) await cleanup();
  }
}
