// What every signed-in page does.

import "./forms.js";
import "./live.js";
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
