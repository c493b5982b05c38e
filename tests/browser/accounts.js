// A guest is the same person on another device, under a new link, and at a command line.

import { readdirSync, rmSync } from "node:fs";
import { PHONE, assert, button, guest, headline, launch, move, open, practise, rps, run, sees, serve, sleep } from "./support.js";

const walletOf = (page) => page.locator("#wallet").getAttribute("href").then((link) => link.split("/").pop());
const guestCount = () => readdirSync("home/guests").filter((name) => name.startsWith("0x")).length;
const formData = (page) => page.locator("#welcome").evaluate((form) => [...new FormData(form)]);

async function signInLink(page) {
  await page.locator("#wallet").click();
  return page.getByLabel("Private sign-in link").inputValue();
}

await run({
  async newLink() {
    const command = `ui --guests 127.0.0.1:${process.env.FREE_PORT}`;
    const [first, browser] = [await serve(command), await launch()];
    const ana = await guest(browser, first.guest_url, "Ana");
    const account = await walletOf(ana);
    await practise(ana);
    await first.stop();
    rmSync("home/guests/link.json");
    const second = await serve(command);
    assert.notEqual(second.guest_url, first.guest_url);

    const newTab = await ana.context().newPage();
    await newTab.goto(second.guest_url);
    assert.equal(await newTab.getByLabel("Nickname").count(), 0);
    assert.equal(await walletOf(newTab), account);
    await move(ana, 1, "paper");
    await sees(ana, "Your move for round 2");
    await sees(await open(browser, first.guest_url), "This link is incomplete, or has ended");
  },

  async secondDevice() {
    const [ui, browser] = [await serve("ui --guests 127.0.0.1:0"), await launch()];
    const [ana, ben] = [await guest(browser, ui.guest_url, "Ana"), await guest(browser, ui.guest_url, "Ben")];
    const [account, link] = [await walletOf(ana), await signInLink(ana)];
    await ana.getByText("Show it as a QR code").click();
    await ana.waitForFunction(() => document.querySelector(".invitation img").naturalWidth > 0);

    const laptop = await open(browser, link);
    assert.equal(await walletOf(laptop), account);
    await practise(laptop);
    await ana.getByRole("link", { name: "Your move in game 1" }).click();
    await move(ana, 1, "paper");
    await sees(laptop, "Your move for round 2");

    // Another guest's link does not cost Ben his own account, unless he says so.
    const bensLink = await signInLink(ben);
    await ben.goto(link);
    await sees(ben, "This browser plays as Ben");
    await button(ben, "Play as Ana").click();
    await ben.locator("#wallet", { hasText: "Ana" }).waitFor();
    await ben.goto(bensLink);
    await button(ben, "Play as Ben").click();
    await ben.locator("#wallet", { hasText: "Ben" }).waitFor();
  },

  async downloadedKey() {
    const ui = await serve("ui --guests 127.0.0.1:0");
    const ana = await guest(await launch(), ui.guest_url, "Ana");
    await ana.locator("#wallet").click();
    const [download] = await Promise.all([ana.waitForEvent("download"), button(ana, "Download your key").click()]);
    rps("key import me --home laptop", await download.path());
    const { game } = rps(`create 2RPS --home laptop --node ${ui.guest_url}`);
    rps(`join ${game}`);
    rps(`commit ${game} paper --home laptop --node ${ui.guest_url}`);
    rps(`commit ${game} rock`);
    await ana.goto(`${ui.guest_url}games/${game}`);
    await headline(ana, "You won");
    assert.equal(rps(`balance --home laptop --node ${ui.guest_url}`).balance, "10200000000");
  },

  async lostReply() {
    const [ui, browser] = [await serve("ui --guests 127.0.0.1:0"), await launch()];
    const invitation = `${ui.guest_url}games/${rps("create 1RPS").game}`;
    const page = await open(browser, invitation, PHONE);
    await page.getByLabel("Nickname").fill("player");
    await button(page, "Start playing").click();
    await sees(page, "name is taken");
    await page.getByLabel("Nickname").fill("Ana");
    const before = await formData(page);
    await page.getByRole("link", { name: String(rps("fund").height), exact: true }).last().waitFor();
    assert.deepEqual(await formData(page), before);

    // The first tap arrives, and its reply does not. Nor does the player wait: they open the link again.
    const reply = await fetch(page.url(), { method: "POST", body: new URLSearchParams(before), headers: { origin: new URL(invitation).origin }, redirect: "manual" });
    assert.equal(reply.status, 303);
    const otherTab = await page.context().newPage();
    await otherTab.goto(invitation);
    await button(otherTab, "Join").waitFor();
    assert.equal(guestCount(), 1);
  },

  async doubleTap() {
    const [ui, browser] = [await serve("ui --guests 127.0.0.1:0"), await launch()];
    const page = await open(browser, `${ui.guest_url}games/${rps("create 1RPS").game}`, PHONE);
    await page.getByLabel("Nickname").fill("Ana");
    // Each tap arrives at once, and only the second gets its reply. The page refreshes between them.
    let taps = 0;
    await page.route("**/*", async (route) => {
      const sent = route.request();
      if (sent.method() !== "POST" || taps++ > 0) return route.continue();
      await fetch(sent.url(), { method: "POST", body: new URLSearchParams(sent.postData()), headers: { origin: new URL(sent.url()).origin }, redirect: "manual" });
      await route.fulfill({ status: 204 });
    });
    await button(page, "Start playing").click();
    await sleep(1_500);
    // The refresh may have found the browser signed in already.
    await page.evaluate(() => document.querySelector("#welcome button")?.click());
    await button(page, "Join").waitFor();
    assert.equal(guestCount(), 1);
  },
});
