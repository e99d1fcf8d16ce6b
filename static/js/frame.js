// What every signed-in page does.

import "./forms.js";
import "./live.js";
import "./undo.js";
import { say } from "./toasts.js";

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Browsers offer the clipboard only over https and on localhost.
  if (!navigator.clipboard) return say("It is selected. Copy it with your keyboard or its menu.");
  await navigator.clipboard.writeText(source.textContent);
  say("Copied.");
});

for (const select of document.querySelectorAll("[data-browser-time-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

document.addEventListener("saved", ({ target: form }) => {
  const popup = form.closest(".popup");
  if (!popup) return;
  form.reset();
  popup.hidePopover();
});

function closeDetails(except) {
  for (const details of document.querySelectorAll("details[data-closes-itself][open]")) {
    details.open = details.contains(except);
  }
}

document.addEventListener("click", (event) => closeDetails(event.target));

// Speech input can set off single-key shortcuts by accident, so they can be turned off.
const KEYS_OFF = "single keys off";
const keysSwitch = document.getElementById("single-keys");
if (keysSwitch) {
  keysSwitch.checked = !localStorage.getItem(KEYS_OFF);
  keysSwitch.addEventListener("change", () => localStorage.setItem(KEYS_OFF, keysSwitch.checked ? "" : "yes"));
}

// A key presses the link, or goes to the field, that names it in aria-keyshortcuts.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeDetails(null);
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, textarea, .popup")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!control || localStorage.getItem(KEYS_OFF)) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  control.focus();
  control.click();
});
