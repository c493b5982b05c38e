// Keeps a page up to date, and submits its forms without a reload. The page also works without this
// script, if the user reloads it.

import "./comforts.js";
import { morph } from "./morph.js";

/** The `data-` attributes that base.html puts on the body. Each render updates them. */
const pageState = document.body.dataset;
const POLL_MS = pageState.plays === "true" ? 350 : 700;
/** An older page is refreshed even on a quiet ledger, so that times such as "5m ago" stay correct. */
const MAX_PAGE_AGE_MS = 30_000;
const TIMEOUT_MS = 5_000;
/** How far the countdowns may run past the last time that the ledger reported. */
const MAX_EXTRAPOLATION_MS = 2_000;

/** The ledger's last reported time, and the browser's time when it was reported. */
let clock = { ledgerMs: Number(pageState.now), readAt: performance.now() };
let renderedAt = performance.now();
let isStalled = pageState.stalled === "true";
let isSubmitting = false;
/** Counts requests for the page, so that the response to an older one is dropped. */
let latestRequestId = 0;

/**
 * @param {number} ms
 * @returns {Promise<void>}
 */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Throws unless the response is one of our pages. It could be a proxy's error page.
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<{response: Response, page: Document}>}
 */
async function fetchPage(url, options) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(3 * TIMEOUT_MS) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (page.body.dataset.base === undefined) throw new Error(`status ${response.status}`);
  return { response, page };
}

/**
 * @param {Document} page
 * @param {boolean} keepFormErrors
 */
function render(page, keepFormErrors) {
  const form = document.activeElement?.closest("form");
  document.title = page.title;
  morph(document.body, page.body, keepFormErrors);
  // If the focused element is gone, focus its form. A second Enter would press a focused new button.
  if (document.activeElement === document.body) form?.focus({ preventScroll: true });
  [renderedAt, isStalled] = [performance.now(), pageState.stalled === "true"];
  updateTimers();
}

/** @returns {Promise<void>} */
async function refresh() {
  const requestId = ++latestRequestId;
  const { response, page } = await fetchPage(location.href);
  // Keep the stale page, which is more useful than an error page.
  if (response.status >= 500) throw new Error(`status ${response.status}`);
  if (requestId === latestRequestId) render(page, true);
}

/** Updates the countdowns, and the banner that reports an outage. */
function updateTimers() {
  const extrapolatedMs = pageState.running === "true" ? Math.min(performance.now() - clock.readAt, MAX_EXTRAPOLATION_MS) : 0;
  for (const timer of document.querySelectorAll("[data-deadline]")) {
    const leftMs = Number(timer.getAttribute("data-deadline")) - Math.max(clock.ledgerMs + extrapolatedMs, Number(pageState.now));
    const seconds = Math.max(0, Math.floor(leftMs / 1000));
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const text = [hours && `${hours}h`, seconds >= 60 && `${minutes}m`, `${seconds % 60}s`].filter(Boolean).join(" ");
    if (timer.textContent !== text) timer.textContent = text;
    timer.classList.toggle("down", seconds < 30);
  }
  document.getElementById("offline")?.toggleAttribute("hidden", !isStalled);
}

/**
 * Asks the server for its status, and refreshes the page if that is out of date. `news` is a counter
 * that changes when one of the player's actions starts or finishes.
 * @returns {Promise<void>}
 */
async function poll() {
  const response = await fetch(`${pageState.base}/pulse`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  /** @type {{height: number, time_ms: number, age_ms?: number, news?: number, trouble?: string}} */
  const { height, time_ms, age_ms = 0, news = 0, trouble } = await response.json();
  isStalled = trouble !== undefined;
  if (time_ms !== undefined && time_ms !== clock.ledgerMs) clock = { ledgerMs: time_ms, readAt: performance.now() - age_ms };
  const expiringElements = [...document.querySelectorAll("[data-deadline], [data-until]")];
  const refreshConditions = [
    height !== Number(pageState.height),
    news !== Number(pageState.news),
    String(isStalled) !== pageState.stalled,
    performance.now() - renderedAt > (isStalled ? TIMEOUT_MS / 2 : MAX_PAGE_AGE_MS),
    expiringElements.some((element) => Number(element.getAttribute("data-deadline") ?? element.getAttribute("data-until")) < time_ms),
  ];
  if (refreshConditions.includes(true) && !isSubmitting) await refresh();
}

/** @returns {Promise<never>} */
async function pollForever() {
  for (;;) {
    // A player's hidden tab keeps polling, since its title must say when it is their move.
    const isPaused = document.hidden && pageState.plays !== "true";
    const succeeded = isPaused || (await poll().then(() => true, () => false));
    isStalled ||= !succeeded;
    // The random delay keeps the tabs that a busy node has refused from all retrying at once.
    await sleep(succeeded ? POLL_MS : 1000 + 2000 * Math.random());
  }
}

/**
 * Posts a form until it has a result. Status 202 means that its action is still pending. The form
 * carries the height at which it was rendered, so the server recognises a repeat and acts only once.
 * @param {URLSearchParams} body
 * @returns {Promise<void>}
 */
async function submitForm(body) {
  for (;;) {
    latestRequestId++;
    const result = await fetchPage(location.href, { method: "POST", body }).catch(() => undefined);
    if (result?.response.redirected && new URL(result.response.url).pathname !== location.pathname) {
      location.assign(result.response.url);
      return sleep(TIMEOUT_MS);
    }
    if (result) render(result.page, false);
    if (result && result.response.status !== 202) return;
    isStalled ||= !result;
    await sleep(result ? 100 : 1000);
  }
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (isSubmitting) return;
  const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  isSubmitting = true;
  submitter?.setAttribute("aria-busy", "true");
  await submitForm(body);
  submitter?.removeAttribute("aria-busy");
  isSubmitting = false;
  document.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
});

// Stepping through a game refreshes the page in place, which keeps the scroll position.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-step]");
  if (!(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.href);
  refresh().catch(() => (renderedAt = -Infinity));
});

setInterval(updateTimers, 250);
pollForever();
