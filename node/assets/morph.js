// Makes the page match a fresh copy by changing only what differs, so that the focus, a selection,
// the scroll and what has been typed all stay.

/** What the reader has set, and the server cannot know. */
const THEIRS = ["open", "selected", "aria-busy"];

/**
 * What makes two nodes the same thing. One with a new key is made anew.
 * @param {Node} node
 * @returns {string}
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return [node.nodeName, node.id, node.getAttribute("data-key"), node.getAttribute("name")].join();
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  const isTypedIn = old.matches("input:not([type=hidden], [readonly])");
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (THEIRS.includes(name) || (isTypedIn && name === "value")) continue;
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
}

/**
 * @param {Node} old
 * @param {Node} fresh
 * @param {boolean} keepsProblems Only the answer to a form knows what was wrong with it.
 */
export function morph(old, fresh, keepsProblems) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (keepsProblems && old.hasAttribute("data-problem")) return;
  copyAttributes(old, fresh);
  const unmatched = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((node) => {
    const wanted = identity(node);
    // Blank text is cheap to make again, and matching it would pull elements out of order.
    const place = node.nodeValue?.trim() === "" ? -1 : unmatched.findIndex((it) => identity(it) === wanted && it.nodeValue?.trim() !== "");
    return { node, twin: place < 0 ? undefined : unmatched.splice(place, 1)[0] };
  });
  unmatched.forEach((node) => node.remove());
  let next = old.firstChild;
  for (const { node, twin } of pairs) {
    if (twin && twin === next) next = twin.nextSibling;
    else old.insertBefore(twin ?? node, next);
    if (twin) morph(twin, node, keepsProblems);
  }
}
