// The page says only what it knows, and stops saying it when it is no longer true.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { PHONE, assert, button, errorCleared, eventually, guest, headline, launch, move, network, open, practise, remotePlayer, rps, run, sees, serve, sleep, visibleText } from "./support.js";

const FALSE_COMFORT = /clock here has stopped|is kept|on its way, even if/;

async function secondsLeft(page) {
  const [, minutes = 0, seconds] = (await page.getByRole("timer").textContent()).match(/(?:(\d+)m )?(\d+)s/);
  return 60 * minutes + Number(seconds);
}

async function assertUncovered(page, ...selectors) {
  const banners = await page.locator(".banner").filter({ visible: true }).all();
  for (const banner of await Promise.all(banners.map((it) => it.boundingBox()))) {
    for (const selector of selectors) {
      const box = await page.locator(selector).boundingBox();
      assert(banner.y >= box.y + box.height || banner.y + banner.height <= box.y, `a banner covers ${selector}`);
    }
  }
}

/** Two players of one node, each with a home and an `rps ui`, at the end of a game between them. */
async function afterAGame(browser) {
  const node = await serve("node --listen 127.0.0.1:0 --home node");
  const homes = ["alice", "bob"].map((name) => `--home ${name} --node ${node.url}`);
  const link = await network(node.url);
  homes.forEach((home) => [`key new me ${home}`, `fund ${home}`].forEach((words) => rps(words)));
  const [alice, bob] = homes;
  [`create 1RPS ${alice}`, `join 1 ${bob}`, `commit 1 rock ${alice}`, `commit 1 paper ${bob}`, `reveal 1 ${alice}`, `reveal 1 ${bob}`].forEach((words) => rps(words));
  const pages = await Promise.all(homes.map(async (home) => open(browser, `${(await serve(`ui ${home.replace(node.url, link.url)}`)).url}games/1`)));
  return { pages, link, ask: (words) => rps(`${words} --node ${node.url}`) };
}

await run({
  async restart() {
    const node = await serve("node --listen 127.0.0.1:0 --home node");
    let ui = await serve(`ui --node ${node.url} --guests 127.0.0.1:0`);
    const browser = await launch();
    const pages = [await open(browser, ui.url, PHONE), await guest(browser, ui.guest_url, "Ana")];
    for (const page of pages) await practise(page);
    for (const [round, signal] of [[1, "SIGTERM"], [2, "SIGKILL"]]) {
      await Promise.all(pages.map((page) => sees(page, `Your move for round ${round}`)));
      await ui.stop(signal);
      for (const page of pages) await button(page, "paper").click();
      ui = await serve(`ui --node ${node.url} --guests 127.0.0.1:0`);
    }
    await Promise.all(pages.map((page) => headline(page, "You won")));
  },

  async ended() {
    const ui = await serve("ui");
    const page = await open(await launch(), ui.url, PHONE);
    await practise(page);
    await ui.stop();
    await sees(page, "rps ui is not answering");
    await sees(page, "Deadlines may be running");

    // As if ten minutes had passed.
    const file = `home/ui/${readdirSync("home/ui").find((name) => name.endsWith(".address"))}`;
    const stored = JSON.parse(readFileSync(file));
    assert(Math.abs(stored.expires_s - Date.now() / 1000 - 600) < 60);
    writeFileSync(file, JSON.stringify({ ...stored, expires_s: stored.expires_s - 601 }));
    assert.notEqual((await serve("ui")).url, ui.url);
    await sees(page, "This address has ended. Deadlines may be running.");
    await button(page, "paper").click();
    await sees(page, "That was not sent.");
    assert.doesNotMatch(await visibleText(page), /keeps sending/);
  },

  async cutLink() {
    const { link, page, ask } = await remotePlayer();
    await page.setViewportSize(PHONE.viewport);
    await page.getByLabel("Time to move").selectOption("10s");
    await practise(page);
    // Otherwise both players may run out of time.
    await eventually("the computer has moved", () => ask("show 1").committed[1]);
    link.isDown = true;
    await sees(page, "The ledger is not answering");
    assert.doesNotMatch(await visibleText(page), FALSE_COMFORT);
    await assertUncovered(page, "#wallet", "#paper");
    await button(page, "paper").click();
    await sees(page, "Deadlines may be running");
    await eventually("the countdown runs out", async () => (await secondsLeft(page)) === 0);
    assert.doesNotMatch(await visibleText(page), FALSE_COMFORT);

    await eventually("the node's deadline passes", () => ask("status").time_ms > ask("show 1").deadline_ms);
    link.isDown = false;
    await headline(page, "You ran out of time");
  },

  async stakeWhileDown() {
    const command = `ui --guests 127.0.0.1:${process.env.FREE_PORT}`;
    const ui = await serve(command);
    const ana = await guest(await launch(), ui.guest_url, "Ana");
    await ui.stop();
    await button(ana, "Offer to anyone").click();
    await sleep(1_000);
    await serve(command);
    await sees(ana, "Your offer is not on the ledger");
    assert.equal(rps("status").games, 0);
    await button(ana, "Offer to anyone").click();
    await headline(ana, "Waiting for an opponent");
  },

  async computerJoinsLater() {
    const { link, page, ask } = await remotePlayer();
    // The offer's reply gets through, and then nothing does.
    link.failsAfterATransaction = true;
    link.deliversLastReply = true;
    await page.getByLabel("Computer plays").selectOption("constant");
    await button(page, "Play the computer").click();
    await sees(page, "The ledger is not answering");
    await sleep(4_000);
    assert.equal(ask("show 1").phase, "waiting");
    Object.assign(link, { failsAfterATransaction: false, isDown: false });
    await move(page, 1, "paper");
    await sees(page, "plays constant");
    assert.equal(await page.locator(".duel").evaluate((it) => getComputedStyle(it).display), "grid");
  },

  async errors() {
    const { link, page, ask } = await remotePlayer();
    await button(page, "Offer to anyone").click();
    await headline(page, "Waiting for an opponent");
    link.isDown = true;
    await sees(page, "The ledger is not answering");
    await button(page, "Withdraw").click();
    await sees(page, "so nothing was sent");
    link.isDown = false;
    await errorCleared(page);

    await page.getByRole("link", { name: "Lobby" }).click();
    await page.getByLabel("Bet").fill("60");
    await practise(page);
    await move(page, 1, "scissors");
    await move(page, 2, "scissors");
    await button(page, "Rematch").click();
    await sees(page, "You have 39 RPS, which is less than the bet and bond.");
    ask("fund");
    await errorCleared(page);
  },

  async rooms() {
    rps("init alice bob --clock manual");
    rps("room create lounge 1RPS --as bob");
    const ui = await serve("ui --as alice");
    const browser = await launch();
    const [waiting, again] = [await open(browser, `${ui.url}rooms/1`), await open(browser, `${ui.url}rooms/1`)];
    await button(waiting, "Enter").click();
    await headline(waiting, "Waiting for an opponent");
    await sees(again, "anyone may join");
    await button(again, "Enter").click();
    await sees(again, "You are already waiting in this room.");

    rps("room update 1 50RPS --as bob");
    await headline(waiting, "Room 1 has new terms");
    await sees(again, "The terms have changed since you opened this page.");
    assert.equal(await button(again, "Enter").count(), 0);
    rps("room close 1 --as bob");
    await headline(waiting, "Room 1 has closed");
    await button(waiting, "Withdraw").click();
    await errorCleared(again);
    assert.equal(rps("balance alice").balance, "10000000000");
  },

  async rematch() {
    const { pages, link, ask } = await afterAGame(await launch());
    // On the slower link, both offers are made before either can be seen, and one is withdrawn.
    for (const [postDelayMs, games] of [[150, 2], [1_200, 4]]) {
      link.postDelayMs = postDelayMs;
      await Promise.all(pages.map((page) => button(page, "Rematch").click({ trial: true })));
      await Promise.all(pages.map((page) => button(page, "Rematch").evaluate((it) => it.click())));
      await Promise.all(pages.map((page) => sees(page, "Your move for round 1")));
      assert.equal(ask("games --live").games.length, 1);
      assert(ask("status").games <= games);
      link.postDelayMs = 0;
      await Promise.all([move(pages[0], 1, "rock"), move(pages[1], 1, "paper")]);
    }
  },

  async withoutScripts() {
    const [ui, browser] = [await serve("ui"), await launch()];
    const page = await open(browser, ui.url, { javaScriptEnabled: false });
    await sees(page, "Without JavaScript this page does not update");
    assert.doesNotMatch(await visibleText(await open(browser, ui.url)), /Without JavaScript/);

    // A player who waits on their game's page is shown that their deadline has begun.
    await page.goto(`${ui.url}games/${rps("create 1RPS").game}`);
    await headline(page, "Waiting for an opponent");
    ["key new bob", "fund bob", "join 1 --as bob"].forEach((words) => rps(words));
    await sees(page, "Your move for round 1");
  },

  async decline() {
    const ui = await serve("ui --guests 127.0.0.1:0");
    const browser = await launch();
    const [ana, ben] = [await guest(browser, ui.guest_url, "Ana"), await guest(browser, ui.guest_url, "Ben")];
    await ana.getByLabel("Opponent").fill("Ben");
    await button(ana, "Challenge").click();
    await ben.getByRole("link", { name: "Ana challenges you" }).click();
    await button(ben, "Decline").click();
    await Promise.all([headline(ana, "Ben declined the challenge"), headline(ben, "You declined the challenge")]);
    assert.equal(rps("balance Ana").balance, "10000000000");
    assert.doesNotMatch(await ben.title(), /challenge/);
  },
});
