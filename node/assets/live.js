// Keeps a page up to date. The page also works without any script, by being reloaded.
//
// This file polls the server. screen.js fetches the page again, and morph.js changes what differs.
// connection.js has the countdowns and the banners for an outage. forms.js posts forms, steps.js
// moves through a game, and comforts.js has small conveniences.

import "./comforts.js";
import { UnexpectedReply, pageState, recordFailure, setConnection, setLedgerTime, showConnection } from "./connection.js";
import { isSubmitting, removeOutdatedErrors } from "./forms.js";
import { refresh, screenAgeMs, sleep } from "./screen.js";
import "./steps.js";

const PLAYER_POLL_MS = 350;
const VISITOR_POLL_MS = 700;
/** An older page is refreshed even on a quiet ledger, so that times such as "5m ago" stay correct. */
const MAX_PAGE_AGE_MS = 30_000;
const MAX_STALLED_PAGE_AGE_MS = 2_500;
const TIMEOUT_MS = 5_000;
const TICK_MS = 250;

/**
 * Whether the page shows a deadline, or an offer, that has run out.
 * @param {number} ledgerMs
 * @returns {boolean}
 */
function showsExpired(ledgerMs) {
  const expiring = [...document.querySelectorAll("[data-deadline], [data-until]")];
  return expiring.some((element) => Number(element.getAttribute("data-deadline") ?? element.getAttribute("data-until")) < ledgerMs);
}

/**
 * Asks the server for its status, and refreshes the page if that is out of date. `news` is a counter
 * that changes when one of the player's actions starts or finishes.
 * @returns {Promise<void>}
 */
async function poll() {
  const response = await fetch(`${pageState.base}/pulse`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new UnexpectedReply(response.status, "");
  /** @type {{height: number, time_ms: number, age_ms?: number, news?: number, trouble?: string}} */
  const { height, time_ms, age_ms = 0, news = 0, trouble } = await response.json();
  const isStalled = trouble !== undefined;
  if (time_ms !== undefined) setLedgerTime(time_ms, age_ms);
  const isOutOfDate =
    height !== Number(pageState.height) ||
    news !== Number(pageState.news) ||
    String(isStalled) !== pageState.stalled ||
    screenAgeMs() > (isStalled ? MAX_STALLED_PAGE_AGE_MS : MAX_PAGE_AGE_MS) ||
    showsExpired(time_ms);
  // A refresh sets the state of the connection itself, since it may fail where the poll did not.
  if (isOutOfDate && !isSubmitting()) await refresh();
  else setConnection(isStalled ? "stalled" : "connected");
}

/** @returns {Promise<never>} */
async function pollForever() {
  for (;;) {
    const isPlayer = pageState.plays === "true";
    try {
      // A player's hidden tab keeps polling, since its title must say when it is their move.
      if (isPlayer || !document.hidden) await poll();
      await sleep(isPlayer ? PLAYER_POLL_MS : VISITOR_POLL_MS);
    } catch (error) {
      recordFailure(error);
      // The random delay keeps the tabs that a busy node has refused from all retrying at once.
      await sleep(1000 + 2000 * Math.random());
    }
  }
}

setInterval(showConnection, TICK_MS);
setInterval(removeOutdatedErrors, TICK_MS);
pollForever();
