// Working through the review queue with keys.

import { singleKeysAreOn } from "../keys.js";
import "./picker.js";
import { showRemainder } from "./splits.js";

const groups = () => [...document.querySelectorAll(".group")];
const current = () => document.activeElement.closest(".group");
let place = 0;

const focusGroup = (index) => groups()[Math.max(0, Math.min(index, groups().length - 1))]?.querySelector("summary").focus();

function chooseCategory() {
  const field = current()?.querySelector("[name=category]");
  field?.focus();
  field?.select();
  field?.click();
}

function accept() {
  if (current()?.querySelector("[name=category]")?.value === "" && !current().querySelector("[name^=split_]")) chooseCategory();
  else current()?.requestSubmit?.();
}

const KEYS = {
  j: () => focusGroup(current() ? place + 1 : place),
  k: () => focusGroup(current() ? place - 1 : place),
  a: accept,
  c: chooseCategory,
  e: () => current()?.querySelector(".more")?.click(),
  r: () => document.getElementById("make-rule")?.click(),
};

document.addEventListener("focusin", () => current() && (place = groups().indexOf(current())));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape" && target.closest(".opened")) return document.querySelector(".opened .cancel").click();
  if (key === "Escape" && target.name === "category") {
    target.value = target.defaultValue;
    return focusGroup(place);
  }
  const isTaken = event.ctrlKey || event.metaKey || event.altKey || target.closest("input:not([type=checkbox]), dialog, .opened, .popup");
  if (isTaken || !singleKeysAreOn() || !KEYS[key]) return;
  event.preventDefault();
  KEYS[key]();
});

// The next group takes the place of the one that was accepted, and the focus with it. A field in use keeps the focus.
function offerFocus() {
  if (document.activeElement === document.body && matchMedia("(hover: hover)").matches) focusGroup(place);
}

let opened;

// The focus goes into an edit when it opens, and back to a group when it closes.
function followEdit() {
  const form = document.querySelector(".opened .editor");
  const isNew = form && form.id !== opened;
  opened = form?.id;
  if (!isNew) return offerFocus();
  showRemainder(form);
  form.focus();
}

document.addEventListener("htmx:after:swap", followEdit);
followEdit();
