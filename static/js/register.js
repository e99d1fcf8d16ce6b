// Entering and editing transactions.

import { clearErrors } from "./forms.js";
import { say } from "./toasts.js";

const app = document.getElementById("app");
const home = document.querySelector(".register").dataset.home;
const isPhone = matchMedia("(width < 56rem)");
const EDIT_FORM = ".editor[data-row]";
const LAST_ACCOUNT = `last account ${home}`;

// Help with typing is no reason for an error: without an answer there is only no help.
async function ask(path) {
  const reply = await fetch(home + path, { headers: { "HX-Request": "true" } }).catch(() => undefined);
  return reply?.ok ? reply.text() : "";
}

let versionOfChoices;

async function loadChoices() {
  if (versionOfChoices === app.dataset.version) return;
  versionOfChoices = app.dataset.version;
  const choices = await ask("/choices");
  if (choices) document.getElementById("choices").innerHTML = choices;
  else versionOfChoices = undefined;
}

// A category must exist, so the start of one is enough. A payee can be new, so it stays as it was typed.
function completeCategory(input) {
  const typed = input.value.trim().toLowerCase();
  const names = [...(input.list?.options ?? [])].map((option) => option.value);
  const matches = names.filter((name) => name.toLowerCase().startsWith(typed));
  if (typed && input.value !== input.defaultValue && matches.length === 1) input.value = matches[0];
}

let suggestedCategory = "";

async function suggestCategory({ payee, category }) {
  const askedFor = payee.value;
  const usual = await ask(`/usual-category?${new URLSearchParams({ payee: askedFor })}`);
  if (payee.value !== askedFor || !["", suggestedCategory].includes(category.value)) return;
  category.value = suggestedCategory = usual;
  if (category === document.activeElement) category.select(); // Typing replaces it.
}

function startEntry(form) {
  form.elements[isPhone.matches ? "out" : "payee"].focus();
}

function startEntryIfAsked() {
  const form = document.getElementById("entry");
  if (!form || location.hash !== "#entry") return;
  form.classList.add("asked-for");
  history.replaceState(history.state, "", location.pathname + location.search);
  startEntry(form);
}

document.addEventListener("focusin", ({ target }) => target.closest(".editor") && loadChoices());

document.addEventListener("input", ({ target, inputType }) => {
  // A choice from the list is no ordinary typing.
  const wasPicked = [undefined, "insertReplacementText"].includes(inputType);
  if (wasPicked && target.matches("#entry [name=payee]") && target.form.elements.category) suggestCategory(target.form.elements);
  // The warning was about the row as it was.
  if (target.form?.id === "entry") clearErrors(target.form);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[list=categories]")) completeCategory(target);
  if (target.matches("#entry [name=payee]") && target.form.elements.category) suggestCategory(target.form.elements);
});

document.addEventListener("saved", ({ target: form }) => {
  if (form.id !== "entry") return;
  const { date, account } = form.elements;
  const kept = [date.value, account.value];
  form.reset();
  [date.value, account.value] = kept;
  suggestedCategory = "";
  localStorage.setItem(LAST_ACCOUNT, account.value);
  say("Added.");
  startEntry(form);
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape") target.closest(EDIT_FORM)?.querySelector(".cancel").click();
});

// A click anywhere on a row edits it, starting at the field that was clicked.
let clickedColumn;

document.addEventListener("click", ({ target }) => {
  const row = target.closest(".transaction");
  if (!row || target.closest("a, button") || !getSelection().isCollapsed) return;
  clickedColumn = target.closest("[role=cell]")?.classList[0];
  row.querySelector(".edit")?.click();
});

// The focus goes into an edit when it opens, and back to its row when it closes.
let rowInEdit = document.querySelector(EDIT_FORM)?.dataset.row;

document.addEventListener("htmx:after:swap", () => {
  const form = document.querySelector(EDIT_FORM);
  if (form?.dataset.row === rowInEdit) return;
  if (form) (form.elements[clickedColumn] ?? form.elements.payee).focus();
  else document.getElementById(`edit-${rowInEdit}`)?.focus();
  rowInEdit = form?.dataset.row;
  clickedColumn = undefined;
});

const lastAccount = document.querySelector(`#entry option[value="${CSS.escape(localStorage.getItem(LAST_ACCOUNT))}"]`);
if (lastAccount) lastAccount.selected = true;

addEventListener("hashchange", startEntryIfAsked);
addEventListener("load", startEntryIfAsked);
