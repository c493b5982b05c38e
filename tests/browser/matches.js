// Reading a long match, a round's proof, and a league.

import { createHash } from "node:crypto";
import { PHONE, assert, headline, launch, move, open, practise, rps, run, sees, serve } from "./support.js";

const bytes = (hex) => Buffer.from(hex.replace("0x", ""), "hex");

/** The digest of a bound commitment, by the recipe in docs/formats.md. */
function boundDigest({ chain, game, round, player, gesture, salt }) {
  const place = Buffer.alloc(10);
  place.writeBigUInt64LE(BigInt(game));
  place.writeUInt16LE(round, 8);
  const parts = [Buffer.from("rps/commitment/v1"), bytes(chain), place, bytes(player), Buffer.from([gesture]), bytes(salt)];
  return createHash("sha3-256").update(Buffer.concat(parts)).digest("hex");
}

await run({
  async longMatch() {
    rps("league markov random --repeat 1 --rounds 1000 --seed 1 --out league.log");
    const judged = rps("show 1 --log league.log").story.filter((event) => event.type === "round_judged");
    const scoreAfter = (round) => judged[round - 1].score.join("–");
    const page = await open(await launch(), `${(await serve("ui --log league.log")).url}games/1`, PHONE);
    await sees(page, "1000 rounds");
    assert.equal(await page.locator("#score").evaluate((it) => it.offsetHeight < 1.5 * parseFloat(getComputedStyle(it).lineHeight)), true);

    await page.getByRole("spinbutton", { name: "Round" }).fill("437");
    await page.keyboard.press("Enter");
    await page.locator("#score", { hasText: scoreAfter(437) }).waitFor();
    await sees(page, /Round 437 (goes|is drawn)/);
    assert.equal(await page.locator(".rounds [aria-current] summary small").textContent(), scoreAfter(437));

    const chart = page.getByRole("img", { name: "The lead after each round" });
    await chart.click();
    await page.waitForURL(/round=(49\d|50\d)$/);
    await page.getByRole("link", { name: "Round 1", exact: true }).click();
    await sees(page, "This is the past: step 6 of");

    // Presses that come faster than the pages all count.
    await page.route("**/games/1?*", (route) => setTimeout(() => route.continue(), 300));
    for (let press = 0; press < 12; press++) await page.keyboard.press("ArrowRight");
    await sees(page, "This is the past: step 18 of");
  },

  async ownGame() {
    const page = await open(await launch(), (await serve("ui")).url, PHONE);
    await practise(page);
    const inView = (selector) => page.locator(selector).evaluate((it) => it.getBoundingClientRect().bottom <= innerHeight);
    assert.deepEqual(await Promise.all(["#table", "[role=timer]", "#scissors", "#rounds"].map(inView)), [true, true, true, false]);
    assert.deepEqual(await Promise.all([".diagram", ".timeline"].map((selector) => page.locator(selector).isVisible())), [false, false]);

    await move(page, 1, "scissors");
    await sees(page, "Your move for round 2");
    assert.equal(await page.locator(".recap").textContent(), "Round 1 goes to computer: rock beats scissors.");
    await page.locator(".rounds summary").first().click();
    const [digest, salt] = await page.locator(".rounds details[open] code").allTextContents();
    const [chain, player] = [rps("status").chain_id, rps("show 1").player1];
    assert.equal(digest, boundDigest({ chain, game: 1, round: 1, player, gesture: 2, salt }));
    // A move ends the look at a round, or the next would be missed.
    await page.getByRole("link", { name: "Show round 1 on the board" }).click();
    await page.getByRole("link", { name: "Show round 2 on the board" }).click();
    await move(page, 2, "paper");
    await sees(page, "Your move for round 3");
    assert.equal(new URL(page.url()).search, "");
    assert.equal(await page.locator(".rounds details[open]").count(), 1);
  },

  async league() {
    const { standings } = rps("league constant frequency markov random --repeat 3 --rounds 30 --seed 1 --out league.log");
    const page = await open(await launch(), (await serve("ui --log league.log")).url);
    await headline(page, "Standings");
    assert.deepEqual(await page.locator("#standings .who").allTextContents(), standings.map((row) => row.name));
    await page.getByTitle("markov against frequency").click();
    await headline(page, "Games of markov against frequency");
    const rows = await page.locator(".match .line").allTextContents();
    assert.deepEqual(rows.map((row) => row.replace(/ \d+–\d+ /, " ")), Array(3).fill("frequency markov"));
  },
});
