// Forms that htmx sends. A refusal goes beside its field and the page stays as it is, with all that was typed.
// After a success the form gets the event "saved", whose detail is what was sent.

import { reportConnection, say } from "./toasts.js";

export function clearErrors(form) {
  for (const slot of form.querySelectorAll("[data-error-for]")) slot.textContent = "";
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

// Under the blur, an error's words can still be read.
function withPrivateFigures(message) {
  const figure = (textContent) => Object.assign(document.createElement("span"), { className: "private", textContent });
  return message.split(/(\d(?:[\d.,'\s]*\d)?)/).map((part, index) => (index % 2 ? figure(part) : part));
}

export function showError(form, name, message) {
  const slots = [...form.querySelectorAll("[data-error-for]")];
  const slotFor = (wanted) => slots.find((slot) => slot.dataset.errorFor === wanted);
  const slot = slotFor(name) ?? slotFor("") ?? slots[0];
  if (!slot) return say(message);
  const field = form.querySelector(`:is(input, select)[name="${CSS.escape(name ?? "")}"]`);
  slot.replaceChildren(...(field?.closest(".date-field") ? [message] : withPrivateFigures(message)));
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
  const { request, sourceEvent } = event.detail.ctx;
  if (!request.form) return;
  // A second press of Enter must not send it twice.
  if (request.form.ariaBusy && sourceEvent.type === "submit") return event.preventDefault();
  request.form.ariaBusy = "true";
});

document.addEventListener("htmx:after:request", (event) => {
  const { request, response, text, sourceElement } = event.detail.ctx;
  const form = request.form ?? sourceElement.closest("form"); // A preview is asked for from inside its form.
  if (form) clearErrors(form);
  const isCutOff = reportConnection(response.status);
  if (response.status < 400) return;
  event.preventDefault();
  if (isCutOff) return;
  if (form) showError(form, response.headers.get("Pursefold-Field"), detailOf(text));
  else say(detailOf(text));
});

document.addEventListener("htmx:error", (event) => {
  const { request, response } = event.detail.ctx ?? {};
  if (!request || response) return;
  reportConnection();
  // The toast goes when the server is back, but this stays until the form is sent again.
  if (request.form) showError(request.form, "", "No answer came, so this may not be saved. Try again.");
});

document.addEventListener("htmx:finally:request", (event) => {
  const { request, status } = event.detail.ctx;
  if (!request.form) return;
  request.form.ariaBusy = null;
  if (status === "swapped") request.form.dispatchEvent(new CustomEvent("saved", { bubbles: true, detail: request.body }));
});
