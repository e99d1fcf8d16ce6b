// Forms that htmx sends. A refusal goes beside its field and the page stays as it is, with all that was typed.
// After a success the form gets the event "saved".

import { reportConnection, say } from "./toasts.js";

export function clearErrors(form) {
  for (const slot of form.querySelectorAll("[data-error-for]")) slot.textContent = "";
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

export function showError(form, name, message) {
  const slots = [...form.querySelectorAll("[data-error-for]")];
  const slotFor = (wanted) => slots.find((slot) => slot.dataset.errorFor === wanted);
  const slot = slotFor(name) ?? slotFor("");
  if (!slot) return say(message);
  slot.textContent = message;
  const field = form.querySelector(`:is(input, select)[name="${CSS.escape(name ?? "")}"]`);
  field?.setAttribute("aria-invalid", "true");
  // Someone who has moved on to another form is not pulled back.
  if (form.contains(document.activeElement)) field?.focus();
}

export function detailOf(text) {
  try {
    return JSON.parse(text).detail;
  } catch {
    return "The server refused this, and gave no reason. Try again.";
  }
}

document.addEventListener("htmx:config:request", (event) => {
  const form = event.detail.ctx.sourceElement;
  if (!form.matches("form[hx-post]")) return;
  if (form.ariaBusy) return event.preventDefault(); // A second press of Enter must not send it twice.
  form.ariaBusy = "true";
});

document.addEventListener("htmx:after:request", (event) => {
  const { sourceElement, response, text } = event.detail.ctx;
  if (sourceElement.matches("form")) clearErrors(sourceElement);
  const isCutOff = reportConnection(response.status);
  if (response.status < 400) return;
  event.preventDefault();
  if (isCutOff) return;
  if (sourceElement.matches("form")) showError(sourceElement, response.headers.get("Pursefold-Field"), detailOf(text));
  else say(detailOf(text));
});

document.addEventListener("htmx:error", (event) => {
  if (!event.detail.ctx?.response) reportConnection();
});

document.addEventListener("htmx:finally:request", (event) => {
  const { sourceElement, status } = event.detail.ctx;
  if (!sourceElement.matches("form[hx-post]")) return;
  sourceElement.ariaBusy = null;
  if (status === "swapped") sourceElement.dispatchEvent(new Event("saved", { bubbles: true }));
});
