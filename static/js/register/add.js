// The Add page.

import { startAgain } from "./autofill.js";
import "./currencies.js";
import "./picker.js";
import "./receipt.js";
import { hasTypedAhead } from "./typeahead.js";

const form = document.getElementById("till");

// After the amount, Enter goes on to the payee. There it saves.
form?.elements.amount.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || form.elements.payee.value) return;
  event.preventDefault();
  form.elements.payee.focus();
  form.elements.payee.click();
});

// The keyboard goes away, so that what is left can be seen, unless the next transaction is being typed.
form?.addEventListener("saved", () => {
  startAgain(form);
  (hasTypedAhead() ? form.elements.amount : document.getElementById("added"))?.focus();
  scrollTo(0, 0);
});
