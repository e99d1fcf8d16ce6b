// The Budget page: its keys, its folded groups, and where the focus goes as its panel opens and shuts.

import { singleKeysAreOn } from "../keys.js";
import "./amounts.js";
import "./drag_and_drop.js";
import { dropTyping, isUnsaved } from "./edits.js";

const foldKey = (button) => `folded ${button.closest("tbody").id}`;

function restoreFolds() {
  for (const button of document.querySelectorAll(".fold")) button.ariaExpanded = !localStorage.getItem(foldKey(button));
}

restoreFolds();

document.addEventListener("click", ({ target }) => {
  const fold = target.closest(".fold");
  if (fold?.ariaExpanded === "true") localStorage.setItem(foldKey(fold), "yes");
  else if (fold) localStorage.removeItem(foldKey(fold));
  if (fold) restoreFolds();
  const adder = target.closest("[data-group]");
  if (adder) document.getElementById("group").value = adder.dataset.group;
});

let openedBy;

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  restoreFolds();
  const link = ctx.sourceElement;
  if (ctx.status !== "swapped" || !link.matches("a")) return;
  if (!document.querySelector(".panel-is-open")) return openedBy?.focus();
  if (link.isConnected && link.closest(".month-main")) openedBy = link;
  document.getElementById("panel-heading").focus();
  // A balance leads to Cover when there is something to cover, and otherwise to Move.
  const moving = document.querySelector(".panel [id^=moving-]");
  if (moving && link.matches("[data-moves]") && !document.querySelector(".cover")) moving.open = true;
});

document.addEventListener("saved", ({ target: form }) => {
  const details = form.closest("[data-shuts-when-saved]");
  if (details) {
    details.open = false;
    details.querySelector("summary").focus();
  } else if (!form.isConnected && document.activeElement === document.body) {
    document.getElementById("panel-heading").focus();
  }
});

const currentEnvelope = () => document.activeElement.closest(".envelope") ?? document.querySelector(".envelope.chosen");

function stepEnvelopes(by) {
  const envelopes = [...document.querySelectorAll(".envelope")].filter((one) => one.offsetParent);
  (envelopes[envelopes.indexOf(currentEnvelope()) + by] ?? currentEnvelope())?.querySelector(".opener").focus();
}

const KEYS = {
  j: () => stepEnvelopes(1),
  k: () => stepEnvelopes(-1),
  e: () => (currentEnvelope() ?? document).querySelector(".budgeted [name=amount]")?.focus(),
};

function escape(target) {
  const isAmount = target.matches(".envelope input");
  if (!isAmount && !(target.form && isUnsaved(target.form))) return document.querySelector(".panel-is-open #shut-panel")?.click();
  dropTyping(target.form);
  if (isAmount) target.closest(".envelope").querySelector(".opener").focus();
}

// While capturing, so that Esc sees what was open before it closed it.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open], :popover-open:is(.popup, .sidebar), .to-budget[open]")) return;
  if (key === "Escape") return escape(target);
  if (!KEYS[key] || !singleKeysAreOn() || target.matches("input, select, textarea")) return;
  event.preventDefault();
  KEYS[key]();
}, true);
