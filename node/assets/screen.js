// Fetching this screen again, and showing the fresh copy in place.

import { UnexpectedReply, pageState, setConnection } from "./connection.js";
import { morph } from "./morph.js";

const TIMEOUT_MS = 15_000;

/** The address of the screen that is shown, or is on its way. The address bar follows once it has come. */
let wantedUrl = new URL(location.href);
let renderedAt = performance.now();
/** Counts requests for the page, so that the response to an older one is dropped. */
let latestRequestId = 0;

/**
 * @param {number} ms
 * @returns {Promise<void>}
 */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
/** @returns {URL} */
export const screenUrl = () => wantedUrl;
/** @returns {number} */
export const screenAgeMs = () => performance.now() - renderedAt;

/**
 * Throws unless the response is one of our pages.
 * @param {RequestInit} [options]
 * @returns {Promise<{response: Response, page: Document, isLatest: boolean}>}
 */
export async function fetchScreen(options) {
  const requestId = ++latestRequestId;
  const response = await fetch(wantedUrl, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const text = await response.text();
  const page = new DOMParser().parseFromString(text, "text/html");
  if (page.body.dataset.base === undefined) {
    const isPlainText = response.headers.get("content-type")?.startsWith("text/plain");
    throw new UnexpectedReply(response.status, isPlainText ? text : `The request was refused, with status ${response.status}.`);
  }
  // A form that succeeds leads to its screen as it is now, whichever round was being looked at.
  if (response.redirected && new URL(response.url).pathname === wantedUrl.pathname) wantedUrl = new URL(response.url);
  return { response, page, isLatest: requestId === latestRequestId };
}

/**
 * @param {Document} page
 * @param {boolean} isRefresh False for the response to a form.
 */
export function render(page, isRefresh) {
  const form = document.activeElement?.closest("form");
  document.title = page.title;
  morph(document.body, page.body, isRefresh);
  // If the focused element is gone, focus its form. A second Enter would press a focused new button.
  if (document.activeElement === document.body) form?.focus({ preventScroll: true });
  renderedAt = performance.now();
  setConnection(pageState.stalled === "true" ? "stalled" : "connected");
  if (wantedUrl.search !== location.search) history.replaceState(null, "", wantedUrl);
}

/** @returns {Promise<void>} */
export async function refresh() {
  const { response, page, isLatest } = await fetchScreen();
  if (!isLatest) return;
  // The stale page is more useful than an error page, once it is marked as stale.
  if (response.status >= 500) setConnection("stalled");
  else render(page, true);
}

/**
 * Shows this screen with another query, which keeps the scroll position.
 * @param {string} query
 */
export function showQuery(query) {
  wantedUrl = new URL(query, location.href);
  // The next poll tries again, and reports the failure.
  refresh().catch(() => (renderedAt = -Infinity));
}
