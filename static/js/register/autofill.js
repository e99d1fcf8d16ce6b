// What a form that adds a transaction fills in by itself: a known payee's category, the account last used, and the date.

import { typedDate } from "../dates.js";
import { clearErrors } from "../errors.js";
import { today } from "../live.js";
import { accountOfTransfer, ask, choices } from "./choices.js";

const app = document.getElementById("app");
const LAST_ACCOUNT = `last account ${app.dataset.home}`;
const BY_HAND = "by hand";
const PAUSE_MILLISECONDS = 300;
let latest;

// `category_settled` holds what was filled in here. The server works that out again from the whole form, so a quick
// Enter loses nothing, and a rule that needs the amount still wins.
async function suggestCategory(form) {
  const { payee, category, category_settled: settled } = form.elements;
  const typed = new URLSearchParams(new FormData(form));
  if (typed.has("direction")) typed.set(typed.get("direction"), typed.get("amount"));
  if (!payee.value.trim()) return;
  const asked = (latest = ask(`/usual-category?${typed}`));
  const usual = await asked;
  if (asked !== latest || payee.value !== typed.get("payee") || category.disabled || category.value !== settled.value) return;
  if (category.value === usual) return;
  category.value = settled.value = usual;
  if (category === document.activeElement) category.select(); // Typing replaces it.
}

// A transfer within the budget takes no category.
function dropCategoryOfTransfer(payee) {
  const { elements } = payee.form;
  const other = accountOfTransfer(payee.value);
  const own = choices.accounts.find(({ id }) => id === (elements.account?.value ?? payee.form.dataset.account));
  const category = elements[payee.name.replace(/payee$/, "category")];
  if (other && own && category && !other.offBudget && !own.offBudget) category.value = "";
}

let timer;

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-suggests]") || target.name === "missing_rate") return;
  const { category, category_settled: settled } = target.form.elements;
  clearErrors(target.form); // A warning was about the transaction as it was.
  clearTimeout(timer);
  if (target === category) settled.value = BY_HAND;
  else if (target.name !== "payee") timer = setTimeout(suggestCategory, PAUSE_MILLISECONDS, target.form);
  else if (category.value === settled.value || !category.value) category.value = settled.value = "";
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.picks === "payees") dropCategoryOfTransfer(target);
  if (!target.form?.matches("[data-suggests]")) return;
  if (target.name === "category") target.form.elements.category_settled.value = BY_HAND;
  else suggestCategory(target.form);
});

// Empties the form for the next transaction, which is likely to have the same date and account.
export function startAgain(form) {
  const { date, account, category_settled: settled } = form.elements;
  const kept = [date.value, account.value];
  form.reset();
  [date.value, account.value] = kept;
  settled.value = "";
  localStorage.setItem(LAST_ACCOUNT, account.value);
}

// After midnight the date moves on, unless another was chosen.
export function moveDateOn() {
  const date = document.querySelector("[data-suggests] [name=date]");
  if (!date) return;
  const [day, isChosen] = [typedDate(today()), date.value !== date.defaultValue];
  if (day === date.defaultValue) return;
  date.defaultValue = day;
  if (!isChosen) date.value = day;
}

for (const name of ["htmx:after:swap", "visibilitychange", "focusin"]) document.addEventListener(name, moveDateOn);

const lastAccount = document.querySelector(`[data-suggests] option[value="${CSS.escape(localStorage.getItem(LAST_ACCOUNT))}"]`);
if (lastAccount) lastAccount.selected = true;
