// Every screen, at the narrowest and in both colour schemes. SHOTS names a folder for pictures of them.

import { assert, button, guest, launch, open, rps, run, sees, serve } from "./support.js";

const LONG = "W".repeat(32);
const LOOKS = [
  { name: "phone-light", width: 360, colorScheme: "light" },
  { name: "phone-dark", width: 360, colorScheme: "dark" },
  { name: "small", width: 320, colorScheme: "light" },
  { name: "desktop-light", width: 1200, colorScheme: "light" },
  { name: "desktop-dark", width: 1200, colorScheme: "dark" },
];

/** Games in every phase, between a long name and an account with none. */
function fill(node) {
  const [own, other] = [`--as ${LONG}`, `--home stranger --node ${node.url}`];
  const round = (game, hers, his) => [`commit ${game} ${hers} ${own}`, `commit ${game} ${his} ${other}`, `reveal ${game} ${other}`, `reveal ${game} ${own}`];
  [
    `key new stranger ${other}`, `fund ${other}`, `fund ${LONG} 12345678.87654321RPS`,
    `create 12.12345678RPS --bond 0.5RPS --wins 2 ${own}`, `join 1 ${other}`, ...round(1, "rock", "rock"), ...round(1, "rock", "scissors"), ...round(1, "paper", "rock"),
    `create 1RPS --commit-timeout 10s ${own}`, `join 2 ${other}`, `commit 2 rock ${other}`, "time advance 11s", `claim 2 ${other}`,
    `create 1RPS --gestures 5 --rounds 1000 ${own}`, `join 3 ${other}`, ...round(3, "spock", "lizard"),
    `create 2RPS --join-timeout 1h ${other}`, `create 3RPS ${own}`,
    `create 1RPS --opponent ${rps(`balance ${LONG}`).address} ${other}`,
  ].forEach((words) => rps(words));
  rps(`room create ${other}`, "W".repeat(64), "1RPS");
  return rps(`room create ${own}`, "مهمانی ❤️ Party", "1RPS");
}

async function inspect(page, name) {
  for (const look of LOOKS) {
    await page.setViewportSize({ width: look.width, height: 740 });
    await page.emulateMedia({ colorScheme: look.colorScheme, reducedMotion: "reduce" });
    const faults = await page.evaluate(() => {
      const texts = [...document.querySelectorAll("main *")].filter((it) => it.checkVisibility() && !it.matches("input, select, .diagram *, .scrolls, .scrolls *, .unseen"));
      const isCut = (it) => it.getBoundingClientRect().right > innerWidth || (getComputedStyle(it).overflowX !== "visible" && it.scrollWidth > it.clientWidth + 1);
      const isTiny = (it) => parseFloat(getComputedStyle(it).fontSize) < 11;
      const smallLinks = [...document.querySelectorAll("header a")].filter((it) => it.offsetHeight < 44);
      return [document.documentElement.scrollWidth - innerWidth, ...[...smallLinks, ...texts.filter((it) => isCut(it) || isTiny(it))].map((it) => it.outerHTML.slice(0, 80))];
    });
    assert.deepEqual(faults, [0], `${name}, ${look.name}`);
    if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${name}-${look.name}.png`, fullPage: true });
  }
}

await run({
  async screens() {
    rps(`init ${LONG} --clock manual`);
    const node = await serve("node --listen 127.0.0.1:0");
    const [room, ui, browser] = [fill(node), await serve("ui --guests 127.0.0.1:0"), await launch()];
    const { player1, player2 } = rps("show 1");
    const page = await open(browser, ui.url);
    const paths = {
      lobby: "", games: "games", won: "games/1", past: "games/1?step=10", forfeit: "games/2", turn: "games/3", join: "games/4",
      offer: "games/5", rooms: "rooms", room: "rooms/1", account: `accounts/${player1}`, unnamed: `accounts/${player2}`,
      leaderboard: "leaderboard", blocks: "blocks", block: `blocks/${room.height}`, transaction: `transactions/${room.tx}`, missing: "games/99",
      challenge: "games/6", closed: "rooms?closed=true", "games-paged": `games?player=${player1}&limit=1&cursor=3`,
    };
    for (const [name, path] of Object.entries(paths)) {
      await page.goto(ui.url + path);
      await inspect(page, name);
    }
    await page.goto(`${ui.url}games/1`);
    await page.locator(".rounds summary").first().click();
    await page.getByText("One transaction at a time").click();
    await inspect(page, "unfolded");
    await page.goto(node.url);
    await inspect(page, "visitor");
    await page.goto(`${ui.guest_url}games/5`);
    await inspect(page, "invited");

    const ana = await guest(browser, ui.guest_url, "Ana");
    await inspect(ana, "guest-lobby");
    await ana.getByLabel("Bet").fill("1000");
    await button(ana, "Offer to anyone").click();
    await sees(ana, "You have 100 RPS");
    await inspect(ana, "guest-mistake");
    await ana.locator("#wallet").click();
    await sees(ana, "Download your key");
    await inspect(ana, "guest-key");
    const ben = await guest(browser, ui.guest_url, "Ben");
    await ben.goto(await ana.getByLabel("Private sign-in link").inputValue());
    await inspect(ben, "sign-in");

    await page.goto(`${ui.url}games/3`);
    await ui.stop();
    await button(page, "spock").click();
    await sees(page, "Your move is not confirmed");
    await inspect(page, "outage");
  },

  async league() {
    rps(`league ${LONG}=markov 7=iocaine random frequency constant --repeat 2 --rounds 1000 --seed 1 --out league.log`);
    const [ui, { player1 }] = [await serve("ui --log league.log"), rps("show 1 --log league.log")];
    const page = await open(await launch(), ui.url);
    const paths = { standings: "", long: "games/2", "long-past": "games/2?round=437", bot: `accounts/${player1}`, search: "search?q=7" };
    for (const [name, path] of Object.entries(paths)) {
      await page.goto(ui.url + path);
      await inspect(page, name);
    }
  },
});
