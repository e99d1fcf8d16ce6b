// Editing budgeted amounts in place.

import { save } from "./edits.js";

const AMOUNT = ".budgeted [name=amount]";

function step(input, by) {
  const inputs = [...input.closest(".month-main, .panel").querySelectorAll(AMOUNT)].filter((one) => one.offsetParent);
  inputs[inputs.indexOf(input) + by]?.focus();
}

function fillIn(offer) {
  const input = offer.form.elements.amount;
  input.value = offer.value;
  input.select();
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function fillInNextOffer(input) {
  const offers = [...input.form.querySelectorAll(".offers button")];
  const next = offers[(offers.findLastIndex(({ value }) => value === input.value) + 1) % offers.length];
  if (next) fillIn(next);
}

document.addEventListener("focusin", ({ target }) => target.matches(AMOUNT) && target.select());

document.addEventListener("keydown", (event) => {
  const { target: input, key } = event;
  if (!input.matches(AMOUNT) || !["Enter", "ArrowDown", "ArrowUp"].includes(key)) return;
  event.preventDefault();
  if (event.altKey) return fillInNextOffer(input);
  if (key === "Enter") save(input.form);
  step(input, key === "ArrowUp" || event.shiftKey ? -1 : 1);
});

// The amount keeps the focus, or its offers would be gone before the click.
document.addEventListener("mousedown", (event) => event.target.closest(".offers") && event.preventDefault());

document.addEventListener("click", ({ target }) => {
  const offer = target.closest(".offers button");
  if (!offer) return;
  fillIn(offer);
  save(offer.form);
});
