// Editing budgeted amounts in place, and folding groups.

import { clearErrors } from "./forms.js";

const AMOUNT = ".budgeted input";
// Inputs that hold typing which is not saved yet. All others follow the server.
const edited = new Set();

function save(input) {
  if (edited.has(input)) input.form.dispatchEvent(new Event("save"));
}

function followServer(input) {
  edited.delete(input);
  if (input.value === input.defaultValue) return;
  input.value = input.defaultValue;
  if (input === document.activeElement) input.select();
}

function step(input, by) {
  const inputs = [...document.querySelectorAll(AMOUNT)].filter((one) => one.offsetParent);
  const next = inputs[inputs.indexOf(input) + by];
  if (next) next.focus();
  else save(input);
}

function onAmount(type, handle) {
  document.addEventListener(type, (event) => event.target.matches(AMOUNT) && handle(event.target, event));
}

onAmount("input", (input) => edited.add(input));
onAmount("focusin", (input) => input.select());
// When the whole window loses the focus, the input stays the active one, and the typing is not over.
onAmount("focusout", (input) => input !== document.activeElement && save(input));
onAmount("keydown", (input, event) => {
  if (event.key === "Enter") {
    event.preventDefault();
    step(input, event.shiftKey ? -1 : 1);
  } else if (event.key === "Escape") {
    followServer(input);
    clearErrors(input.form);
    input.blur();
  }
});

document.addEventListener("saved", ({ target: form, detail: sent }) => {
  const input = form.querySelector(AMOUNT);
  if (input && [sent.get("amount"), input.defaultValue].includes(input.value)) followServer(input);
});

document.addEventListener("htmx:after:swap", () => {
  for (const input of document.querySelectorAll(AMOUNT)) if (!edited.has(input)) followServer(input);
});

const foldKey = (button) => `folded ${button.closest("tbody").id}`;

for (const button of document.querySelectorAll(".fold")) button.ariaExpanded = !localStorage.getItem(foldKey(button));

document.addEventListener("click", ({ target }) => {
  const fold = target.closest(".fold");
  if (fold) {
    const wasOpen = fold.ariaExpanded === "true";
    fold.ariaExpanded = !wasOpen;
    if (wasOpen) localStorage.setItem(foldKey(fold), "yes");
    else localStorage.removeItem(foldKey(fold));
  }
  const adder = target.closest("[data-group]");
  if (adder) document.getElementById("group").value = adder.dataset.group;
});
