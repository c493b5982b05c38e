// Posting a form without a reload, and showing its error for as long as that is true.

import { UnexpectedReply, pageState, recordFailure, setRecovery } from "./connection.js";
import { fetchScreen, render, sleep } from "./screen.js";

/** The status of a page whose form has no result yet. */
const PENDING = 202;
/** These mean "try later". Any other status in the 400s is a refusal. */
const RETRY_STATUSES = [408, 429];
const NAVIGATION_TIMEOUT_MS = 5_000;
/** An error stays at least this long, so that it can be read. */
const MIN_ERROR_MS = 3_000;

let isBusy = false;
let repliedAt = performance.now();

/** @returns {boolean} */
export const isSubmitting = () => isBusy;

/** Removes each error that depended on a balance, a game or an outage that has since changed. */
export function removeOutdatedErrors() {
  if (performance.now() - repliedAt < MIN_ERROR_MS) return;
  for (const error of document.querySelectorAll(".problem[data-circumstances]")) {
    if (error.getAttribute("data-circumstances") !== pageState.circumstances) error.remove();
  }
}

/**
 * Shows a refusal that came without a page.
 * @param {string} message
 */
function showRefusal(message) {
  const error = Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: message });
  error.dataset.circumstances = pageState.circumstances;
  document.querySelector("#refusal [data-problem]")?.replaceChildren(error);
}

/**
 * @param {unknown} error
 * @returns {error is UnexpectedReply}
 */
function isRefusal(error) {
  return error instanceof UnexpectedReply && error.status >= 400 && error.status < 500 && !RETRY_STATUSES.includes(error.status);
}

/**
 * Posts a form once.
 * @param {URLSearchParams} body
 * @returns {Promise<boolean>} Whether it has a result.
 */
async function post(body) {
  const { response, page } = await fetchScreen({ method: "POST", body });
  setRecovery(undefined);
  if (response.redirected && new URL(response.url).pathname !== location.pathname) {
    location.assign(response.url);
    await sleep(NAVIGATION_TIMEOUT_MS);
    return true;
  }
  render(page, false);
  return response.status !== PENDING;
}

/**
 * Posts a form until it has a result. The server recognises a repeat, and acts only once.
 *
 * After a lost reply a move is sent again, since a stake depends on it. Anything else is only asked
 * after, so that no stake is placed once its player has stopped expecting it.
 * @param {URLSearchParams} body
 * @returns {Promise<void>}
 */
async function postUntilAnswered(body) {
  for (;;) {
    try {
      if (await post(body)) return;
      await sleep(100);
    } catch (error) {
      const outcome = body.has("resent") ? "That may not have arrived." : "That was not sent.";
      if (isRefusal(error)) return showRefusal(`${outcome} ${error.message}`);
      recordFailure(error);
      setRecovery(body.has("move") ? "resending" : "asking");
      await sleep(1000);
    }
    body.set("resent", "");
  }
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (isBusy) return;
  const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  // What the player has already seen happen is no repeat of this.
  body.set("height", pageState.height ?? "");
  body.set("submission", String(crypto.getRandomValues(new Uint32Array(1))[0]));
  isBusy = true;
  submitter?.setAttribute("aria-busy", "true");
  await postUntilAnswered(body);
  submitter?.removeAttribute("aria-busy");
  isBusy = false;
  repliedAt = performance.now();
  setRecovery(undefined);
  document.querySelector(".problem")?.scrollIntoView({ block: "center" });
});

// An error beside a field is about what was in it.
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  document.querySelector(`.problem[data-field="${CSS.escape(target.name)}"]`)?.remove();
});
