// What is typed and not yet saved. While a form holds any, the server's page is not morphed over it, so it keeps both
// the typing and its field `seen`: the ETag of the value that the typing began from.

import { clearErrors } from "../errors.js";
import { refresh } from "../live.js";
import { dismiss, savesOf } from "../saves.js";

const FROZEN = "hx-morph-skip";
const FORMS = ".month-main form, .panel form";
// Counts each form's edits, so that a reply can tell whether more was typed while it was on its way.
const edits = new WeakMap();
// Forms that were told of another's edit. Leaving one must not replace that edit; only saving on purpose does.
const conflicted = new WeakSet();

export const isUnsaved = (form) => form.hasAttribute(FROZEN);

function noteTyping(form) {
  form.setAttribute(FROZEN, "");
  edits.set(form, (edits.get(form) ?? 0) + 1);
  conflicted.delete(form);
}

export function save(form) {
  if (isUnsaved(form)) form.dispatchEvent(new Event("save"));
}

// What was sent as it stands is under way, or waits for Retry.
const needsSaving = (form) => !conflicted.has(form) && savesOf(form).every(({ isOutdated }) => isOutdated);

export function dropTyping(form) {
  if (!isUnsaved(form)) return;
  form.removeAttribute(FROZEN);
  savesOf(form).forEach(dismiss);
  clearErrors(form);
  form.reset();
  refresh();
}

document.addEventListener("input", ({ target: { form } }) => form?.matches(FORMS) && noteTyping(form));

document.addEventListener("keeptheirs", (event) => {
  if (!event.target.matches(FORMS)) return;
  event.preventDefault();
  dropTyping(event.target);
});

document.addEventListener("restored", ({ target: form }) => form.matches(FORMS) && noteTyping(form));

document.addEventListener("leaving", () => {
  for (const form of document.querySelectorAll(".saves-itself")) if (needsSaving(form)) save(form);
});

document.addEventListener("focusout", ({ target, relatedTarget }) => {
  const form = target.closest(".saves-itself");
  // When the whole window loses the focus, the field stays the active one, and the typing is not over.
  const isLeft = form && target !== document.activeElement && !form.contains(relatedTarget);
  if (isLeft && needsSaving(form) && !form.ariaBusy) save(form);
  else if (isLeft && form.ariaBusy) form.addEventListener("saved", () => save(form), { once: true });
});

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => (ctx.edits = edits.get(ctx.request.form)));

// A request may have waited behind an earlier one of the same form, whose reply has brought a newer ETag.
document.addEventListener("htmx:before:request", ({ detail: { ctx: { request } } }) => {
  const seen = request.form?.elements.seen;
  if (seen) request.body.set("seen", seen.value);
});

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const { form } = ctx.request;
  if (!form?.matches(FORMS)) return;
  const { seen } = form.elements;
  if (ctx.response.headers.has("Pursefold-Seen")) {
    conflicted.add(form);
  } else if (ctx.response.status < 400 && ctx.edits === edits.get(form)) {
    form.removeAttribute(FROZEN);
  } else if (ctx.response.status < 400 && seen) {
    const now = new DOMParser().parseFromString(ctx.text, "text/html").getElementById(form.id);
    if (now) seen.value = now.elements.seen.value;
  }
});

// Morphing leaves alone the field that has the focus, and any choice that was made by hand.
document.addEventListener("htmx:after:swap", () => {
  const field = document.activeElement;
  const before = field.value;
  for (const form of document.querySelectorAll(FORMS)) if (!isUnsaved(form)) form.reset();
  if (field.value !== before || field.matches(".budgeted:not([hx-morph-skip]) input")) field.select?.();
});
