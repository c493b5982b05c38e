// Updates the page to match a fresh copy by changing only what differs. That preserves the focus,
// the selection, the scroll position and what has been typed.
//
// A refresh never changes what a form will send. A control keeps its value, and one with another
// value is a new control, which takes no click for a moment.

/** Attributes that the user's actions set. The server cannot know them, so they are never copied. */
const USER_SET_ATTRIBUTES = ["open", "selected", "aria-busy"];

/**
 * Nodes with equal keys are updated in place. A node whose `data-key` changes is replaced.
 * @param {Node} node
 * @returns {string}
 */
function matchKey(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const buttonValue = node.matches("button") ? node.getAttribute("value") : "";
  return [node.nodeName, node.id, node.getAttribute("data-key"), node.getAttribute("name"), buttonValue].join();
}

/**
 * @param {Element} current
 * @param {Element} fresh
 * @param {boolean} isRefresh
 */
function copyAttributes(current, fresh, isRefresh) {
  const keepsValue = current.matches(isRefresh ? "input[name]" : "input[name]:not([type=hidden])");
  for (const name of new Set([...current.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (USER_SET_ATTRIBUTES.includes(name) || (keepsValue && name === "value")) continue;
    if (value === null) current.removeAttribute(name);
    else if (value !== current.getAttribute(name)) current.setAttribute(name, value);
  }
}

/**
 * Makes `current` and its descendants match `fresh`, from which new nodes are moved.
 * @param {Node} current
 * @param {Node} fresh
 * @param {boolean} isRefresh False for the response to a form.
 */
export function morph(current, fresh, isRefresh) {
  if (!(current instanceof Element && fresh instanceof Element)) {
    if (current.nodeValue !== fresh.nodeValue) current.nodeValue = fresh.nodeValue;
    return;
  }
  // Only the response to a form has its error.
  if (isRefresh && current.hasAttribute("data-problem")) return;
  // A form whose terms have changed is withdrawn until the player has read the new ones.
  if (isRefresh && current.getAttribute("data-terms") !== fresh.getAttribute("data-terms")) return current.classList.add("outdated");
  copyAttributes(current, fresh, isRefresh);
  const unmatched = [...current.childNodes];
  const pairs = [...fresh.childNodes].map((node) => {
    const wantedKey = matchKey(node);
    // Whitespace is never matched: it is cheap to replace, and matching it would reorder elements.
    const index = node.nodeValue?.trim() === "" ? -1 : unmatched.findIndex((candidate) => matchKey(candidate) === wantedKey && candidate.nodeValue?.trim() !== "");
    return { node, match: index < 0 ? undefined : unmatched.splice(index, 1)[0] };
  });
  unmatched.forEach((node) => node.remove());
  let nextChild = current.firstChild;
  for (const { node, match } of pairs) {
    if (match && match === nextChild) nextChild = match.nextSibling;
    else current.insertBefore(match ?? node, nextChild);
    if (match) morph(match, node, isRefresh);
  }
}
