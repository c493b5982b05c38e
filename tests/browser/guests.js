// Friends who have only a link, wherever the ledger is and whatever their browser.

import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import puppeteer from "puppeteer-core";
import { PHONE, assert, beatTheComputer, button, eventually, forward, guest, headline, launch, listen, move, open, rps, run, sees, serve, which } from "./support.js";

/** Everything that the page is sent from now on. */
function record(page) {
  const bodies = [];
  page.on("response", (reply) => bodies.push(reply.text().catch(() => "")));
  return async () => (await Promise.all(bodies)).join("\n");
}

/** `first` moves, and all that `second` is then sent must not depend on which move that was. */
async function hiddenRound(first, second, round, [sealed, answer]) {
  await Promise.all([first, second].map((page) => sees(page, `Your move for round ${round}`)));
  const traffic = record(second);
  await button(first, sealed).click();
  await sees(second, "Your opponent's is in");
  for (const seen of [await traffic(), await second.content()]) {
    // The only mention of a move that has not been shown yet is the player's own button for it.
    const rest = seen.replaceAll(/<button id="\w+" name="move".*?<\/button>/g, "");
    assert(seen.includes("opponent's is in") && !rest.includes(sealed) && !rest.includes("ed25519"));
    assert.equal((await second.content()).split("Salt <code>").length - 1, 2 * (round - 1));
  }
  await button(second, answer).click();
}

await run({
  async twoGuests() {
    const [ui, one, two] = [await serve("ui --guests 127.0.0.1:0"), await launch(), await launch()];
    const ana = await guest(one, ui.guest_url, "Ana <b>");
    await ana.getByLabel("Gestures").selectOption("5");
    await button(ana, "Offer to anyone").click();
    await headline(ana, "Waiting for an opponent");
    const ben = await guest(two, await ana.getByLabel("Link to send").inputValue(), "Ben");
    await button(ben, "Join").click();
    await hiddenRound(ana, ben, 1, ["lizard", "paper"]);
    await hiddenRound(ben, ana, 2, ["spock", "paper"]);
    await Promise.all([headline(ana, "You won"), headline(ben, "Ana <b> won")]);
    assert.equal(await ben.evaluate(() => document.cookie), "");

    await Promise.all([ana, ben].map((page) => button(page, "Rematch").click()));
    await Promise.all([ana, ben].map((page) => sees(page, "Your move for round 1")));
    assert.equal(rps("status").games, 2);

    // Their tabs stay open while the host's process is killed and started again.
    await ui.stop("SIGKILL");
    await move(ana, 1, "rock");
    await sees(ana, "not answering");
    await serve(`ui --guests ${new URL(ui.guest_url).host}`);
    await sees(ana, "You chose rock");
    await ben.reload();
    await move(ben, 1, "paper");
    await sees(ana, "Round 1 goes to Ben");

    await ana.locator("#wallet").click();
    const [download] = await Promise.all([ana.waitForEvent("download"), button(ana, "Download your key").click()]);
    assert.equal(rps("key import ana --home elsewhere", await download.path()).address, rps("show 1").winner);
  },

  async validator() {
    const net = await serve("devnet net");
    const ui = await serve(`ui --guests 127.0.0.1:0 --node ${net.nodes}`);
    await beatTheComputer(await guest(await launch(), ui.guest_url, "Ana"));
    await eventually("another validator has it", () => rps(`show 1 --node ${net.validators[3].url}`).outcome === "won");
  },

  async tls() {
    execSync("openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=rps", { stdio: "ignore" });
    const [certificate, places] = [{ key: readFileSync("key.pem"), cert: readFileSync("cert.pem") }, {}];
    const port = await listen(createServer(certificate, async (incoming, outgoing) => {
      const [, place, path] = incoming.url.match(/^\/club\/(play|watch)(\/.*)/) ?? [];
      if (!place) return outgoing.writeHead(404).end();
      const reply = await forward(incoming, places[place] + path, { ...incoming.headers, host: "backend" }).catch(() => undefined);
      return reply ? reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)) : outgoing.writeHead(502).end();
    }));
    const [club, node] = [`https://127.0.0.1:${port}/club`, await serve("node --listen 127.0.0.1:0 --home node")];
    Object.assign(places, { watch: node.url, play: `http://127.0.0.1:${process.env.FREE_PORT}` });
    const ui = await serve(`ui --node ${node.url} --guests 127.0.0.1:${process.env.FREE_PORT} --public-url ${club}/play/`);
    assert(ui.guest_url.startsWith(`${club}/play/`));

    const [browser, options] = [await launch(), { ...PHONE, ignoreHTTPSErrors: true }];
    const ana = await guest(browser, ui.guest_url.slice(0, -1), "Ana", options);
    await beatTheComputer(ana);
    const cookies = (await ana.context().cookies()).map(({ secure, httpOnly, sameSite, path }) => [secure, httpOnly, sameSite, path]);
    assert.deepEqual(cookies, [new URL(ui.guest_url).pathname.slice(0, -1), "/club/play/"].map((path) => [true, true, "Lax", path]));

    const visitor = await open(browser, `${club}/watch/search?q=Game+1:`, options);
    await headline(visitor, /won/);
    assert.equal(await visitor.locator(".duel").evaluate((it) => getComputedStyle(it).display), "grid");
  },

  async firefox() {
    const ui = await serve("ui --guests 127.0.0.1:0");
    // Playwright drives only a Firefox of its own making.
    const browser = await launch(puppeteer, { browser: "firefox", executablePath: which("firefox-esr") });
    const page = await browser.newPage();
    await page.setViewport(PHONE.viewport);
    const shows = (text) => eventually(text, () => page.content().then((html) => html.includes(text), () => false));
    const press = async (selector) => {
      // Until the style has come, the guard against a double click has yet to start.
      const isReady = () => document.readyState === "complete" && document.getAnimations().length === 0;
      await eventually("buttons take clicks", () => page.evaluate(isReady));
      await page.click(selector);
    };
    await page.goto(ui.guest_url);
    await page.type("[name=nickname]", "Ana\n");
    await shows("Play the computer");
    await page.select("[name=strategy]", "constant");
    await press("[value=practise]");
    for (const round of [1, 2]) {
      await shows(`Your move for round ${round}`);
      await press("#paper");
    }
    await shows("You won");
    assert.equal(rps("show 1").outcome, "won");
  },
});
