// Keeps a page current. Everything works without it, by reloading.

const POLL_MS = 700;
const { base, running, now, height } = document.body.dataset;
let shownHeight = Number(height);
let clock = { ledgerMs: Number(now), readAt: performance.now() };

/**
 * Each live region's markup, less the times that change by themselves.
 * @param {Document} page
 * @returns {Map<string, string>}
 */
function regions(page) {
  const live = [...page.querySelectorAll("[data-live]")];
  return new Map(live.map((region) => [region.id, region.innerHTML.replace(/>[^<]*<\/time>/g, "")]));
}

let shown = regions(document);

/**
 * Replaces only what changed, so that a button is not swapped under a finger.
 * @returns {Promise<void>}
 */
async function refresh() {
  const reply = await fetch(location.href);
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const [fresh, focused] = [regions(page), document.activeElement];
  for (const [id, markup] of fresh) {
    const region = page.getElementById(id);
    if (region && markup !== shown.get(id)) document.getElementById(id)?.replaceChildren(...region.childNodes);
  }
  shown = fresh;
  if (focused && !focused.isConnected) refocus(focused);
}

/**
 * Gives the keyboard back to whatever took the place of `old`.
 * @param {Element} old
 */
function refocus(old) {
  const link = `a[href="${CSS.escape(old.getAttribute("href") ?? "")}"]`;
  const twin = document.getElementById(old.id) ?? document.querySelector(link);
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}

/** @returns {HTMLElement[]} */
function timers() {
  return [...document.querySelectorAll("[data-deadline]")].filter((timer) => timer instanceof HTMLElement);
}

function showTimeLeft() {
  const nowMs = clock.ledgerMs + (running === "true" ? performance.now() - clock.readAt : 0);
  for (const timer of timers()) {
    const seconds = Math.max(0, Math.floor((Number(timer.dataset.deadline) - nowMs) / 1000));
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const parts = [hours && `${hours}h`, seconds >= 60 && `${minutes}m`, `${seconds % 60}s`];
    timer.textContent = parts.filter(Boolean).join(" ");
    timer.classList.toggle("down", seconds < 30);
  }
}

/** @returns {Promise<void>} */
async function poll() {
  /** @type {{height: number, time_ms: number}} */
  const status = await (await fetch(`${base}/pulse`)).json();
  if (status.height === undefined) throw new Error("no status");
  clock = { ledgerMs: status.time_ms, readAt: performance.now() };
  const overdue = timers().some((timer) => Number(timer.dataset.deadline) < status.time_ms);
  if (status.height !== shownHeight || overdue) await refresh();
  shownHeight = status.height;
}

/** @returns {Promise<void>} */
async function follow() {
  const answered = document.hidden || (await poll().then(() => true, () => false));
  document.getElementById("offline")?.toggleAttribute("hidden", answered);
  setTimeout(follow, POLL_MS);
}

document.addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.matches("input, select");
  const id = { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  if (id && !typing && !event.altKey && !event.metaKey) document.getElementById(id)?.click();
});

// A second click on a slow form would stake twice.
document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.method !== "post") return;
  if (event.target.ariaBusy === "true") event.preventDefault();
  event.target.ariaBusy = "true";
});
addEventListener("pageshow", () => [...document.forms].forEach((form) => (form.ariaBusy = null)));

// An error page may be the answer to a form, which cannot be fetched again.
if (!document.querySelector("[role=alert]")) setTimeout(follow, POLL_MS / 4);
setInterval(showTimeLeft, 250);
