// Keeps a page current, and sends its forms without leaving it. Everything works without this, by
// reloading.

import "./comforts.js";
import { morph } from "./morph.js";

const shown = document.body.dataset;
const POLL_MS = shown.plays === "true" ? 350 : 700;
/** So that ages stay true on a quiet ledger. */
const REDRAW_MS = 30_000;
const TIMEOUT_MS = 5_000;
/** The clock runs on by itself only this far past the ledger's last word. */
const MOST_GUESSED_MS = 2_000;

let clock = { ledgerMs: Number(shown.now), readAt: performance.now() };
let drawnAt = performance.now();
let isStalled = shown.stalled === "true";
let isSending = false;
/** Counts requests for the page, so that an answer which has been overtaken is dropped. */
let latest = 0;

/**
 * @param {number} ms
 * @returns {Promise<void>}
 */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Fails unless the answer is one of our pages, and not a proxy's apology.
 * @param {string} url
 * @param {RequestInit} [request]
 * @returns {Promise<{reply: Response, page: Document}>}
 */
async function load(url, request) {
  const reply = await fetch(url, { ...request, signal: AbortSignal.timeout(3 * TIMEOUT_MS) });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (page.body.dataset.base === undefined) throw new Error(`status ${reply.status}`);
  return { reply, page };
}

/**
 * @param {Document} page
 * @param {boolean} keepsProblems
 */
function draw(page, keepsProblems) {
  const form = document.activeElement?.closest("form");
  document.title = page.title;
  morph(document.body, page.body, keepsProblems);
  // Not a button that has taken the old one's place, which a second Enter would press.
  if (document.activeElement === document.body) form?.focus({ preventScroll: true });
  [drawnAt, isStalled] = [performance.now(), shown.stalled === "true"];
  showTime();
}

/** @returns {Promise<void>} */
async function refresh() {
  const mine = ++latest;
  const { reply, page } = await load(location.href);
  // What is on the screen is worth more than a page which says that it cannot be had.
  if (reply.status >= 500) throw new Error(`status ${reply.status}`);
  if (mine === latest) draw(page, true);
}

function showTime() {
  const guessedMs = shown.running === "true" ? Math.min(performance.now() - clock.readAt, MOST_GUESSED_MS) : 0;
  for (const timer of document.querySelectorAll("[data-deadline]")) {
    const leftMs = Number(timer.getAttribute("data-deadline")) - Math.max(clock.ledgerMs + guessedMs, Number(shown.now));
    const seconds = Math.max(0, Math.floor(leftMs / 1000));
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const text = [hours && `${hours}h`, seconds >= 60 && `${minutes}m`, `${seconds % 60}s`].filter(Boolean).join(" ");
    if (timer.textContent !== text) timer.textContent = text;
    timer.classList.toggle("down", seconds < 30);
  }
  document.getElementById("offline")?.toggleAttribute("hidden", !isStalled);
}

/** @returns {Promise<void>} */
async function poll() {
  const reply = await fetch(`${shown.base}/pulse`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!reply.ok) throw new Error(`status ${reply.status}`);
  /** @type {{height: number, time_ms: number, age_ms?: number, news?: number, trouble?: string}} */
  const { height, time_ms, age_ms = 0, news = 0, trouble } = await reply.json();
  isStalled = trouble !== undefined;
  if (time_ms !== undefined && time_ms !== clock.ledgerMs) clock = { ledgerMs: time_ms, readAt: performance.now() - age_ms };
  const ends = [...document.querySelectorAll("[data-deadline], [data-until]")];
  const hasNews = [
    height !== Number(shown.height),
    news !== Number(shown.news),
    String(isStalled) !== shown.stalled,
    performance.now() - drawnAt > (isStalled ? TIMEOUT_MS / 2 : REDRAW_MS),
    ends.some((it) => Number(it.getAttribute("data-deadline") ?? it.getAttribute("data-until")) < time_ms),
  ];
  if (hasNews.includes(true) && !isSending) await refresh();
}

/** @returns {Promise<never>} */
async function follow() {
  for (;;) {
    // A player's hidden tab goes on, since its title must say when it is their move.
    const isResting = document.hidden && shown.plays !== "true";
    const answered = isResting || (await poll().then(() => true, () => false));
    isStalled ||= !answered;
    // The tabs that a crowded node has refused must not all come back at once.
    await sleep(answered ? POLL_MS : 1000 + 2000 * Math.random());
  }
}

/**
 * Sends a form until it has an answer. It names the state that it was drawn for, so the server
 * knows a repeat, and does nothing twice.
 * @param {URLSearchParams} body
 * @returns {Promise<void>}
 */
async function send(body) {
  for (;;) {
    latest++;
    const answer = await load(location.href, { method: "POST", body }).catch(() => undefined);
    if (answer?.reply.redirected && new URL(answer.reply.url).pathname !== location.pathname) {
      location.assign(answer.reply.url);
      return sleep(TIMEOUT_MS);
    }
    if (answer) draw(answer.page, false);
    if (answer && answer.reply.status !== 202) return;
    isStalled ||= !answer;
    await sleep(answer ? 100 : 1000);
  }
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (isSending) return;
  const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  isSending = true;
  submitter?.setAttribute("aria-busy", "true");
  await send(body);
  submitter?.removeAttribute("aria-busy");
  isSending = false;
  document.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
});

// A step through a game keeps the scroll.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-step]");
  if (!(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.href);
  refresh().catch(() => (drawnAt = -Infinity));
});

setInterval(showTime, 250);
follow();
