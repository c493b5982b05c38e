// Moving through a game in place: by its links, the arrow keys, a typed round, or the chart.

import { screenUrl, showQuery } from "./screen.js";

/** @type {Record<string, number | undefined>} */
const STEPS_BY_KEY = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * Counts from the step that was last asked for, so that no press is lost while it loads.
 * @param {number} change
 */
function stepBy(change) {
  const { shownStep, steps } = document.getElementById("arena")?.dataset ?? {};
  if (shownStep === undefined) return;
  const lastStep = Number(steps);
  const wanted = screenUrl().searchParams;
  const current = wanted.has("round") ? Number(shownStep) : Math.min(Number(wanted.get("step")) || lastStep, lastStep);
  const step = Math.max(1, current + change);
  // The latest step has no number, so that it keeps following the game.
  showQuery(step < lastStep ? `?step=${step}` : "?");
}

/**
 * Also brings the board into view.
 * @param {string} query
 */
function showRound(query) {
  showQuery(query);
  document.getElementById("table")?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  const change = STEPS_BY_KEY[event.key];
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  if (change && !isTyping && !event.altKey && !event.metaKey && !event.ctrlKey) stepBy(change);
});

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element) || event.metaKey || event.ctrlKey) return;
  const chart = event.target.closest("[data-rounds]");
  if (chart) {
    const { left, width } = chart.getBoundingClientRect();
    const round = Math.round(((event.clientX - left) / width) * Number(chart.getAttribute("data-rounds")));
    return showRound(`?round=${Math.max(1, round)}`);
  }
  const link = event.target.closest("a[data-step]");
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  if (link.dataset.step) stepBy(Number(link.dataset.step));
  else if (link.closest("#lead, #rounds")) showRound(link.search || "?");
  else showQuery(link.search || "?");
});

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement && event.target.matches("[data-step]"))) return;
  event.preventDefault();
  showRound(`?round=${Number(new FormData(event.target).get("round"))}`);
  event.target.reset();
});
