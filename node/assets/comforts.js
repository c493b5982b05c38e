// Optional conveniences: Enter beside a button, copying a link, and keeping a form through a reload.

const rememberedForm = document.querySelector("form[data-remember]");

/** @returns {(HTMLInputElement | HTMLSelectElement)[]} */
function rememberedFields() {
  const visibleFields = [...(rememberedForm?.querySelectorAll("input:not([type=hidden]), select") ?? [])];
  return visibleFields.filter((field) => field instanceof HTMLInputElement || field instanceof HTMLSelectElement);
}

/**
 * Whether the user has left a field alone. On a slow network, they can type before this script loads.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @returns {boolean}
 */
function isUntouched(field) {
  const hasDefaultValue = field instanceof HTMLInputElement ? field.value === field.defaultValue : field.selectedOptions[0]?.defaultSelected === true;
  return hasDefaultValue && field !== document.activeElement;
}

// Restore what was typed before a reload. If the browser forbids storage, only this feature is lost.
try {
  for (const field of rememberedFields().filter(isUntouched)) field.value = sessionStorage.getItem(field.name) ?? field.value;
  rememberedForm?.addEventListener("input", () => rememberedFields().forEach((field) => sessionStorage.setItem(field.name, field.value)));
} catch (error) {
  console.info(error);
}

// Enter presses the button beside the field, not the form's first button.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key !== "Enter" || !(target instanceof Element) || !target.matches(".pair :is(input, select)")) return;
  event.preventDefault();
  target.closest(".pair")?.querySelector("button")?.click();
});

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-share]");
  const linkInput = button && button.parentElement?.querySelector("input");
  if (!button || !linkInput) return;
  linkInput.select();
  // `navigator.clipboard` needs TLS, which guests on a home network do not have.
  if (document.execCommand("copy")) button.textContent = "Copied";
});
