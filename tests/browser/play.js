// Two players, each with their own `rps ui` on one node, and a visitor.

import { createServer } from "node:http";
import { assert, button, headline, launch, listen, move, open, rps, run, sees, serve } from "./support.js";

/** Reaches an element with Tab alone, and presses Enter on it. */
async function byKeyboard(page, target) {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((it) => it === document.activeElement)); presses++) {
    assert(presses < 80, "Tab does not reach it");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

async function offerAndJoin(alice, bob, game, bet, bond) {
  await Promise.all([alice, bob].map((page) => page.getByRole("link", { name: "Lobby" }).click()));
  await alice.waitForLoadState();
  await alice.getByLabel("Bet").fill(bet);
  await alice.getByLabel("Bond").fill(bond);
  await button(alice, "Offer to anyone").click();
  // Bob never reloads: the offer arrives by itself.
  await byKeyboard(bob, bob.getByRole("link", { name: new RegExp(`#${game}.*anyone may join`) }));
  await byKeyboard(bob, button(bob, `risk up to ${Number(bet) + Number(bond)} RPS`));
}

async function bestOfThree(alice, bob, visitor) {
  const rounds = [["rock", "scissors"], ["rock", "paper"], ["paper", "rock"]];
  for (const [index, [hers, his]] of rounds.entries()) {
    await move(alice, index + 1, hers);
    await visitor.locator(".hand.sealed").waitFor();
    await sees(alice, `You chose ${hers}`);
    // Her last reveal is left to the process.
    if (index === 2) await alice.goto("about:blank");
    await sees(bob, `Your move for round ${index + 1}`);
    await byKeyboard(bob, button(bob, his));
  }
  await Promise.all([bob, visitor].map((page) => headline(page, /won/)));
  assert.equal(await visitor.locator("#score").textContent(), "2–1");
  assert.equal(await visitor.getByRole("button").count(), 0);
}

async function stepThrough(visitor) {
  await visitor.evaluate(() => scrollTo(0, 300));
  for (const step of [13, 12, 11, 10]) {
    await visitor.keyboard.press("ArrowLeft");
    await sees(visitor, `This is the past: step ${step} of 14`);
  }
  assert((await visitor.evaluate(() => scrollY)) >= 300);
  // Step 10 is the reveal that decides round 2.
  assert.deepEqual(await visitor.locator(".hand.shown small").allTextContents(), ["rock", "paper"]);
}

async function forfeit(alice, bob, node) {
  await offerAndJoin(alice, bob, 2, "1", "0.5");
  await move(bob, 1, "rock");
  await Promise.all([headline(alice, "Your move"), sees(bob, "You chose rock")]);
  assert.match(await alice.getByRole("timer").textContent(), /^5m/);
  rps(`time advance 301s --node ${node.url}`);
  await Promise.all([headline(bob, "so you won by forfeit"), headline(alice, "You ran out of time")]);
  await sees(alice, "The time to commit ran out at +5m");
  await sees(bob, "took the bond that the opponent forfeited");
}

/** Another site that has even learnt the token posts a form. */
async function crossSiteRequest(browser, url) {
  const form = `<form method="post" action="${url}"><button name="do" value="fund">Go</button></form>`;
  const port = await listen(createServer((_, reply) => reply.setHeader("content-type", "text/html").end(form)));
  const page = await open(browser, `http://127.0.0.1:${port}/`);
  const [reply] = await Promise.all([page.waitForResponse(url), button(page, "Go").click()]);
  assert.equal(reply.status(), 403);
}

await run({
  async match() {
    rps("init --clock manual");
    const [node, browser] = [await serve("node --listen 127.0.0.1:0"), await launch()];
    const [first, second] = [await serve(`ui --home alice --node ${node.url}`), await serve(`ui --home bob --node ${node.url}`)];
    const [alice, bob] = [await open(browser, first.url), await open(browser, second.url)];
    await offerAndJoin(alice, bob, 1, "2", "0");
    const visitor = await open(browser, `${node.url}/games/1`);
    await bestOfThree(alice, bob, visitor);
    await stepThrough(visitor);
    await alice.goto(first.url);
    await forfeit(alice, bob, node);
    await crossSiteRequest(browser, first.url);
    // Alice wins the match for 2 RPS, and Bob the forfeit for 1 RPS and a bond of 0.5.
    const balances = ["alice", "bob"].map((home) => rps(`balance --home ${home} --node ${node.url}`).balance);
    assert.deepEqual(balances, ["10050000000", "9950000000"]);

    rps(`room create --home alice --node ${node.url}`, "<img src=x onerror=alert(1)><script>alert(2)</script>", "1RPS");
    for (const [page, url] of [[bob, second.url], [visitor, node.url]]) {
      await page.goto(url);
      await page.getByRole("link", { name: "<script>alert(2)</script>" }).click();
      await headline(page, "<img src=x onerror=alert(1)>");
      assert.equal(await page.locator("main img, main script").count(), 0);
    }
  },
});
