// Small things that a page does without: keys, copying a link, and remembering a form.

const remembered = document.querySelector("form[data-remember]");

/** @returns {(HTMLInputElement | HTMLSelectElement)[]} */
function fields() {
  const typed = [...(remembered?.querySelectorAll("input:not([type=hidden]), select") ?? [])];
  return typed.filter((field) => field instanceof HTMLInputElement || field instanceof HTMLSelectElement);
}

/**
 * On a slow network, the form can be filled in before this script has come.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @returns {boolean}
 */
function isUntouched(field) {
  const isAsDrawn = field instanceof HTMLInputElement ? field.value === field.defaultValue : field.selectedOptions[0]?.defaultSelected === true;
  return isAsDrawn && field !== document.activeElement;
}

// A reload keeps what was typed. A browser that forbids storage only loses that.
try {
  for (const field of fields().filter(isUntouched)) field.value = sessionStorage.getItem(field.name) ?? field.value;
  remembered?.addEventListener("input", () => fields().forEach((field) => sessionStorage.setItem(field.name, field.value)));
} catch (why) {
  console.info(why);
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!(target instanceof Element) || event.altKey || event.metaKey || event.ctrlKey) return;
  if (!target.matches("input, select")) {
    document.getElementById({ ArrowLeft: "back", ArrowRight: "forward" }[key] ?? "")?.click();
  } else if (key === "Enter" && target.closest(".pair")) {
    // Enter means the button beside the field, and not the form's first.
    event.preventDefault();
    target.closest(".pair")?.querySelector("button")?.click();
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-share]");
  const link = button && button.parentElement?.querySelector("input");
  if (!button || !link) return;
  link.select();
  // The clipboard's own interface is only for pages behind TLS, which a living room has not.
  if (document.execCommand("copy")) button.textContent = "Copied";
});
