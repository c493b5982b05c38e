// What this tab knows of its connection and of the ledger's time, and the banners and countdowns
// that follow from that.

/**
 * `stalled`: the server answers, and its ledger does not. `unreachable`: the server does not answer.
 * `ended`: it refuses this tab's address.
 * @typedef {"connected" | "stalled" | "unreachable" | "ended"} Connection
 */
/**
 * What the tab does about a form that got no reply.
 * @typedef {"resending" | "asking" | undefined} Recovery
 */

/** The `data-` attributes that base.html puts on the body. Each render updates them. */
export const pageState = document.body.dataset;

/** While the ledger answers, how far a countdown may run past the last time that it reported. */
const MAX_EXTRAPOLATION_MS = 2_000;
const URGENT_MS = 30_000;

/** @type {Connection} */
let connection = pageState.stalled === "true" ? "stalled" : "connected";
/** @type {Recovery} */
let recovery;
/** The ledger's last reported time, and the browser's time when it was reported. */
let clock = { ledgerMs: Number(pageState.now), readAt: Date.now() };

/** A reply that is not one of our pages, such as a refusal in plain text or a proxy's error page. */
export class UnexpectedReply extends Error {
  /**
   * @param {number} status
   * @param {string} text
   */
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

/** @param {Connection} state */
export function setConnection(state) {
  connection = state;
  showConnection();
}

/** @param {Recovery} state */
export function setRecovery(state) {
  recovery = state;
  showConnection();
}

/** @param {unknown} error Why a request for the status or the page failed. */
export function recordFailure(error) {
  setConnection(error instanceof UnexpectedReply && error.status === 403 ? "ended" : "unreachable");
}

/**
 * @param {number} ledgerMs
 * @param {number} ageMs How long ago the ledger reported it.
 */
export function setLedgerTime(ledgerMs, ageMs) {
  if (ledgerMs !== clock.ledgerMs) clock = { ledgerMs, readAt: Date.now() - ageMs };
}

/**
 * Without news of the ledger, its clock is taken to run on: a countdown must not promise time that may be gone.
 * @returns {number}
 */
function ledgerTime() {
  if (pageState.running !== "true") return Math.max(clock.ledgerMs, Number(pageState.now));
  const elapsedMs = Date.now() - clock.readAt;
  const extrapolatedMs = connection === "connected" ? Math.min(elapsedMs, MAX_EXTRAPOLATION_MS) : elapsedMs;
  return Math.max(clock.ledgerMs + extrapolatedMs, Number(pageState.now));
}

/**
 * @param {number} ms
 * @returns {string}
 */
function formatDuration(ms) {
  const seconds = Math.floor(ms / 1000);
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60) % 60;
  if (hours > 0) return `${hours}h ${minutes}m ${seconds % 60}s`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** Updates the countdowns, and shows each element whose `data-when` names the present state. */
export function showConnection() {
  for (const timer of document.querySelectorAll("[data-deadline]")) {
    const leftMs = Math.max(0, Number(timer.getAttribute("data-deadline")) - ledgerTime());
    const text = formatDuration(leftMs);
    if (timer.textContent !== text) timer.textContent = text;
    timer.classList.toggle("down", leftMs < URGENT_MS);
    timer.parentElement?.querySelector("progress")?.setAttribute("value", String(leftMs));
  }
  for (const element of document.querySelectorAll("[data-when]")) {
    const states = element.getAttribute("data-when")?.split(" ") ?? [];
    element.toggleAttribute("hidden", !states.some((state) => state === connection || state === recovery));
  }
  // What the server last said of its actions may have stopped being true.
  document.getElementById("actions")?.toggleAttribute("hidden", connection === "unreachable" || connection === "ended");
}
