// The entry row, and the edit that opens in a row's place.

import { startAgain } from "./habits.js";
import { focusRow } from "./selection.js";
import { showRemainder, unsplit } from "./splits.js";

const isPhone = matchMedia("(width < 56rem)");
const openEdit = () => document.querySelector(".editor[data-row]");
const contentOf = (form) => new URLSearchParams(new FormData(form)).toString();

export function startEntry() {
  const form = document.getElementById("entry");
  form?.classList.add("started");
  form?.elements[isPhone.matches ? "out" : "payee"].focus();
  return form;
}

document.addEventListener("focusin", ({ target }) => target.closest("#entry")?.classList.add("started"));

document.addEventListener("saved", ({ target: form }) => {
  if (form.id !== "entry") return;
  unsplit(form);
  startAgain(form);
  startEntry();
});

let edited;
let asOpened;
// Where the focus goes when the next edit opens: a column, and the line of a split if it is in one.
let wanted = {};
// The row to edit once the open edit is saved.
let onward;

const isAltered = () => openEdit() && contentOf(openEdit()) !== asOpened;

function saveAndEdit(row) {
  onward = row?.querySelector(".edit").href;
  openEdit().requestSubmit();
  onward = undefined;
}

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (onward) ctx.request.body.set("next", onward.slice(location.origin.length));
  // A search, or more rows, must not close an edit that has something typed in it.
  if (isAltered() && ctx.sourceElement.matches("#search-form, .pages a")) ctx.request.body.set("edit", edited);
});

// Going to another row saves this one, so that nothing typed is dropped.
export function editRow(row, column, line) {
  wanted = { column, line };
  if (isAltered()) saveAndEdit(row);
  else row.querySelector(".edit").click();
}

// While capturing, so that a click on the date's link comes here first.
document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.closest("a[href='#entry']")) {
    event.preventDefault();
    target.closest("details")?.removeAttribute("open");
    return startEntry();
  }
  if (target.id === "pay") {
    const { elements } = startEntry();
    [elements.payee.value, elements.category.value, elements.out.value, elements.in.value] = [target.dataset.payee, "", "", target.dataset.in];
    elements.in.focus();
    return elements.in.select();
  }
  const cells = target.closest(".transaction, .line");
  const isPlain = event.isTrusted && !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (!cells || !isPlain || target.closest("a:not(.edit), button, .pick") || !getSelection().isCollapsed) return;
  const row = document.getElementById(cells.dataset.of ?? cells.id);
  if (!row.querySelector(".edit[hx-get]")) return;
  event.preventDefault();
  event.stopPropagation();
  if (document.body.classList.contains("selecting")) return row.querySelector(".pick input").click();
  editRow(row, event.detail ? target.closest("[role=cell]")?.classList[0] : undefined, cells.dataset.of && cells.id);
}, true);

function neighbourOf(form, direction) {
  const rows = [...document.querySelectorAll(".transaction, .editor[data-row]")];
  return rows[rows.indexOf(form) + direction];
}

document.addEventListener("keydown", (event) => {
  const form = event.target.closest(".editor");
  if (!form || event.isComposing) return;
  if (event.key === "Escape") {
    if (form.dataset.row) return form.querySelector(".cancel").click();
    unsplit(form);
    startAgain(form);
    focusRow(0) || event.target.blur();
    form.classList.remove("started");
  } else if (event.key === "Enter" && form.dataset.row && event.target.matches("input, select") && !isPhone.matches) {
    event.preventDefault();
    wanted = { column: event.target.closest("label").classList[0] };
    saveAndEdit(neighbourOf(form, event.shiftKey ? -1 : 1));
  }
});

// A refusal for someone else's edit names the version that "Replace with mine" may replace.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const version = ctx.response.headers.get("Pursefold-Version");
  if (version) ctx.request.form.elements.replace.value = version;
});

// The focus goes into an edit when it opens, and back to its row when it closes.
function followEdit() {
  const form = openEdit();
  if (form?.dataset.row === edited) return;
  if (form) {
    showRemainder(form);
    asOpened = contentOf(form);
    const { column, line } = wanted;
    const field = form.elements[line ? `${line}_${column}` : column] ?? form.elements.payee;
    if (isPhone.matches) form.scrollIntoView({ block: "nearest" });
    (isPhone.matches ? form : field).focus();
    if (!isPhone.matches) field.select?.();
  } else if (document.activeElement === document.body) {
    document.querySelector(`.pick [value="${edited}"]`)?.focus();
  }
  [edited, wanted] = [form?.dataset.row, {}];
}

document.addEventListener("htmx:after:swap", followEdit);
followEdit();
if (location.hash === "#entry") startEntry();
