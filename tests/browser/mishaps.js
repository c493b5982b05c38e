// What the network, the clock and a player's own finger can do to a game.

import { assert, button, eventually, headline, launch, move, open, practise, remotePlayer, rps, run, sees, serve, sleep } from "./support.js";

const movesOf = ({ story, player1 }) => story.filter((event) => event.type === "move_committed" && event.player === player1).length;

async function doubleClick(page, target, gapMs) {
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await sleep(gapMs);
  await page.mouse.click(x + width / 2, y + height / 2);
}

await run({
  async outage() {
    const { link, page, ask } = await remotePlayer();
    await practise(page);
    link.isDown = true;
    await button(page, "paper").click();
    await sees(page, "The ledger is not answering");
    await page.reload();
    await Promise.all([sees(page, "You chose paper"), page.getByRole("timer").waitFor(), sees(page, "counts only if it arrives in time")]);
    assert.equal(movesOf(ask("show 1")), 0);

    link.isDown = false;
    await sees(page, "Your move for round 2");
    assert.deepEqual(ask("show 1").score, [1, 0]);
    await page.locator("#offline").waitFor({ state: "hidden" });
  },

  async hang() {
    const { node, page } = await remotePlayer();
    await practise(page);
    node.child.kill("SIGSTOP");
    await sees(page, "The ledger is not answering");
    await page.reload();
    await sees(page, "if the ledger's clock has run on");
    await move(page, 1, "paper");
    node.child.kill("SIGCONT");
    await sees(page, "Your move for round 2");
  },

  async lostReply() {
    const { link, page, ask } = await remotePlayer();
    await page.getByLabel("Bet").fill("7");
    link.failsAfterATransaction = true;
    await button(page, "Offer to anyone").click();
    await sees(page, "Your offer is in doubt");
    await page.reload();
    await sees(page, "Your offer is in doubt");
    assert.equal(await page.getByLabel("Bet").inputValue(), "7");
    await button(page, "Offer to anyone").click();
    Object.assign(link, { failsAfterATransaction: false, isDown: false });
    await headline(page, "Waiting for an opponent");

    // The same again, with the reply lost between `rps ui` and the browser.
    await page.getByRole("link", { name: "Lobby" }).click();
    let lost = 0;
    await page.route("**/", async (route) => {
      if (route.request().method() !== "POST" || lost++ > 0) return route.continue();
      await route.fetch();
      await route.abort();
    });
    await button(page, "Offer to anyone").click();
    await page.waitForURL("**/games/2");
    assert.deepEqual([lost, ask("status").games, ask("balance").balance], [2, 2, "8600000000"]);
  },

  async doubleClicks() {
    rps("init alice bob --clock manual");
    const page = await open(await launch(), (await serve("ui --as alice")).url);
    const lobby = page.url();
    for (const gapMs of [50, 200, 350, 500]) {
      await page.goto(lobby);
      await page.getByLabel("Computer plays").selectOption("constant");
      const before = rps("status").games;
      await doubleClick(page, button(page, "Play the computer"), gapMs);
      await sees(page, "Your move for round 1");
      // Rock draws, so the buttons come back in the same place.
      await doubleClick(page, button(page, "rock"), gapMs);
      await sees(page, "Your move for round 2");

      const offer = rps("create 1RPS --rounds 5 --as bob").game;
      await page.goto(`${lobby}games/${offer}`);
      await doubleClick(page, button(page, "Join"), gapMs);
      await sees(page, "Your move for round 1");
      await sleep(500);
      assert.deepEqual([offer, movesOf(rps(`show ${before + 1}`)), rps(`show ${offer}`).committed], [before + 2, 1, [false, false]], `${gapMs} ms`);
    }
  },

  async past() {
    rps("init alice bob --clock manual");
    ["create 1RPS --rounds 3 --as alice", "join 1 --as bob", "commit 1 rock --as alice"].forEach((words) => rps(words));
    const page = await open(await launch(), `${(await serve("ui --as alice")).url}games/1`);
    // The newest step is the present, and goes on following.
    await page.getByText("One transaction at a time").click();
    await page.locator(".timeline li > a").last().click();
    ["commit 1 rock --as bob", "reveal 1 --as bob"].forEach((words) => rps(words));
    await eventually("her reveal is in", () => rps("show 1").round === 2);
    await move(page, 2, "rock");
    await sees(page, "You chose rock");

    await page.keyboard.press("ArrowLeft");
    await sees(page, "This is the past");
    assert.doesNotMatch(await page.title(), /Your move/);
    ["commit 1 rock --as bob", "reveal 1 --as bob"].forEach((words) => rps(words));
    await sees(page, "It is your move");
    assert.match(await page.title(), /Your move/);
    await page.getByRole("link", { name: "Back to the live game" }).click();
    await move(page, 3, "paper");
    await eventually("it lands", () => rps("show 1").committed[0]);
  },

  async typing() {
    rps("init alice bob --clock manual");
    rps("create 1RPS --join-timeout 1m --as bob");
    const page = await open(await launch(), (await serve("ui --as alice")).url);
    await page.getByLabel("Bet").fill("lots");
    await page.getByLabel("Match").selectOption("3");
    await button(page, "Offer to anyone").click();
    await sees(page, "Write the bet as a number of RPS");

    await page.getByLabel("Bond").fill("0,5");
    await page.getByLabel("Bond").selectText();
    rps("time advance 61s");
    await sees(page, "Nobody is waiting for an opponent");
    const focus = await page.evaluate(() => [document.activeElement.name, document.activeElement.selectionEnd - document.activeElement.selectionStart]);
    assert.deepEqual([focus, await page.getByRole("alert").count()], [["bond", 3], 1]);

    await page.getByLabel("Bet").fill("2");
    await page.getByLabel("Opponent").fill("Bob");
    await page.keyboard.press("Enter");
    await headline(page, "Waiting for bob");
    const { bet, bond, wins } = rps("show 2").terms;
    assert.deepEqual([bet, bond, wins], ["200000000", "50000000", 3]);
  },

  async slowScript() {
    rps("init alice --clock manual");
    const page = await open(await launch(), (await serve("ui")).url);
    await page.getByLabel("Bet").fill("50");
    await page.getByLabel("Bond").fill("7");

    let release;
    const held = new Promise((resolve) => (release = resolve));
    await page.route("**/comforts.js", (route) => held.then(() => route.continue()));
    await page.reload({ waitUntil: "commit" });
    await page.getByLabel("Bet").fill("3");
    await page.getByLabel("Match").selectOption("3");
    release();
    await page.waitForLoadState();
    const values = ["Bet", "Match", "Bond"].map((label) => page.getByLabel(label).inputValue());
    assert.deepEqual(await Promise.all(values), ["3", "3", "7"]);
  },
});
