// Two players in headless Chromium. tests/other_clients.rs starts the node and both `rps ui`.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { chromium } from "playwright-core";

const [nodeUrl, aliceUrl, bobUrl] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
const complaints = [];

async function open(url) {
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  page.on("dialog", (dialog) => complaints.push(`dialog: ${dialog.message()}`));
  page.on("pageerror", (error) => complaints.push(`script: ${error}`));
  page.on("console", (line) => /Content Security/.test(line.text()) && complaints.push(line.text()));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) complaints.push(request.url());
  });
  await page.goto(url);
  return page;
}

/** Reaches an element with Tab alone, and presses Enter on it. */
async function byKeyboard(page, target) {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((it) => it === document.activeElement)); presses++) {
    assert(presses < 60, "Tab does not reach it");
    await page.keyboard.press("Tab");
  }
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

const button = (page, name) => page.getByRole("button", { name });
const headline = (page, text) => page.getByRole("heading", { level: 1, name: text }).waitFor();

async function offerAndJoin(alice, bob, game, bet, bond) {
  await Promise.all([alice.goto(aliceUrl), bob.goto(bobUrl)]);
  await alice.getByLabel("Bet").fill(bet);
  await alice.getByLabel("Bond").fill(bond);
  await button(alice, "Offer to anyone").click();
  // Bob never reloads: the offer arrives by itself.
  await byKeyboard(bob, bob.getByRole("link", { name: new RegExp(`#${game}.*anyone may join`) }));
  await byKeyboard(bob, button(bob, `risk up to ${Number(bet) + Number(bond)} RPS`));
}

async function bestOfThree(alice, bob) {
  await offerAndJoin(alice, bob, 1, "2", "0");
  const visitor = await open(`${nodeUrl}/games/1`);
  const rounds = [["rock", "scissors"], ["rock", "paper"], ["paper", "rock"]];
  for (const [index, [hers, his]] of rounds.entries()) {
    await Promise.all([alice, bob].map((page) => page.getByText(`Your move for round ${index + 1}`).waitFor()));
    await button(alice, hers).click();
    await visitor.locator(".hand.sealed").waitFor();
    await alice.getByText(`You chose ${hers}`).waitFor();
    // Her last reveal is left to the process.
    if (index === 2) await alice.goto("about:blank");
    await byKeyboard(bob, button(bob, his));
  }
  await Promise.all([bob, visitor].map((page) => headline(page, /won/)));
  assert.equal(await visitor.locator("#score").textContent(), "2–1");
  assert.equal(await visitor.getByRole("button").count(), 0);
  await visitor.keyboard.press("ArrowLeft");
  await visitor.getByText("step 13 of 14").waitFor();
}

async function forfeit(alice, bob) {
  await offerAndJoin(alice, bob, 2, "1", "0.5");
  await button(bob, "rock").click();
  await headline(alice, "alice must commit");
  assert.match(await alice.getByRole("timer").textContent(), /^5m/);
  const request = { method: "POST", headers: { "content-type": "application/json" } };
  assert((await fetch(`${nodeUrl}/v1/time`, { ...request, body: '{"to_ms": 300001}' })).ok);
  await headline(bob, "bob won by forfeit");
  await bob.getByText("took the bond that the opponent forfeited").waitFor();
}

async function hostileRoom(page, url) {
  await page.goto(url);
  await page.getByRole("link", { name: "<script>alert(2)</script>" }).click();
  await headline(page, "<img src=x onerror=alert(1)>");
  assert.equal(await page.locator("main img, main script").count(), 0);
}

/** Another site that has even learnt the token posts a form. */
async function crossSiteRequest() {
  const form = `<form method="post" action="${aliceUrl}act"><button name="do" value="fund">Go</button></form>`;
  const site = createServer((_, reply) => reply.setHeader("content-type", "text/html").end(form));
  await once(site.listen(0, "127.0.0.1"), "listening");
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  const [reply] = await Promise.all([page.waitForResponse(/act$/), button(page, "Go").click()]);
  assert.equal(reply.status(), 403);
  site.close();
}

try {
  const [alice, bob] = [await open(aliceUrl), await open(bobUrl)];
  await bestOfThree(alice, bob);
  await forfeit(alice, bob);
  await hostileRoom(bob, bobUrl);
  await hostileRoom(await open(nodeUrl), nodeUrl);
  await crossSiteRequest();
  assert.deepEqual(complaints, []);
} finally {
  await browser.close();
}
