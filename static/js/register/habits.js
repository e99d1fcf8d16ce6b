// What a form that adds a transaction fills in by itself: a known payee's category, and the account last used.

import { clearErrors } from "../forms.js";
import { accountNamed, ask, choices } from "./choices.js";

const LAST_ACCOUNT = `last account ${document.getElementById("app").dataset.home}`;
let suggested = "";

// Until `category_settled` is set, the server fills in a blank category, so that a quick Enter loses nothing.
async function suggestCategory({ account, payee, category, category_settled: settled }) {
  const asked = payee.value;
  const usual = await ask(`/usual-category?${new URLSearchParams({ account: account.value, payee: asked })}`);
  if (payee.value !== asked || category.disabled || !["", suggested].includes(category.value)) return;
  category.value = suggested = usual;
  settled.value = usual;
  if (category === document.activeElement) category.select(); // Typing replaces it.
}

// A transfer within the budget takes no category, and with one the name would be taken for a shop's.
function dropCategoryOfTransfer(payee) {
  const { elements } = payee.form;
  const other = accountNamed(payee.value);
  const own = choices.accounts.find(({ id }) => id === (elements.account?.value ?? payee.form.dataset.account));
  const category = elements[payee.name.replace(/payee$/, "category")];
  if (other && own && category && !other.offBudget && !own.offBudget) category.value = "";
}

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-suggests]")) return;
  const { category, category_settled: settled } = target.form.elements;
  clearErrors(target.form); // A warning was about the row as it was.
  if (target === category) settled.value = "by hand";
  if (target.name === "payee" && category.value === suggested) category.value = settled.value = suggested = "";
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.picks === "payees") dropCategoryOfTransfer(target);
  if (target.form?.matches("[data-suggests]") && ["payee", "account"].includes(target.name)) suggestCategory(target.form.elements);
});

// Empties the form for the next row, which is likely to have the same date and account.
export function startAgain(form) {
  const { date, account, category_settled: settled } = form.elements;
  const kept = [date.value, account.value];
  form.reset();
  [date.value, account.value] = kept;
  settled.value = suggested = "";
  localStorage.setItem(LAST_ACCOUNT, account.value);
}

const lastAccount = document.querySelector(`[data-suggests] option[value="${CSS.escape(localStorage.getItem(LAST_ACCOUNT))}"]`);
if (lastAccount) lastAccount.selected = true;
