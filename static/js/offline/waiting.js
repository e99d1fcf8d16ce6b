// Shows the transactions that wait on this device, and clears the device when their person signs out.

import { isUnderWay } from "../saves.js";
import { forgetBudgets } from "./copies.js";
import { allEntries, removeEntries } from "./queue.js";

const user = document.getElementById("app")?.dataset.user;
const part = (parent, name) => parent.querySelector(`[data-part="${name}"]`);
const isOwn = (entry) => entry.user === user;
const section = () => document.getElementById("waiting");

function itemOf({ key, url, shown, refusal }) {
  const item = section().querySelector("template").content.firstElementChild.cloneNode(true);
  const isInForm = Boolean(document.querySelector(`[name=form_key][value="${CSS.escape(key)}"]`));
  if (shown.payee) part(item, "payee").textContent = shown.payee;
  part(item, "amount").textContent = shown.amount;
  part(item, "about").textContent = shown.about;
  part(item, "reason").textContent = refusal?.reason;
  part(item, "refused").hidden = !refusal || isInForm;
  part(item, "editing").hidden = !refusal || !isInForm;
  // Any other entry may have arrived as it is, with its reply lost.
  Object.assign(part(item, "edit"), { hidden: !refusal || isInForm, href: `${url}#${key}` });
  part(item, "discard").onclick = () => confirm(section().dataset.discardQuestion) && removeEntries([key]);
  return item;
}

async function show() {
  const entries = (await allEntries()).filter(({ key }) => !isUnderWay(key));
  const own = entries.filter(isOwn).reverse();
  section().hidden = !entries.length;
  part(section(), "own").hidden = !own.length;
  part(section(), "others").hidden = own.length === entries.length;
  part(section(), "count").textContent = own.length;
  own.sort((one, other) => Boolean(other.refusal) - Boolean(one.refusal));
  section().querySelector("ul").replaceChildren(...own.map(itemOf));
}

// Another person's entries stay: only that person can send them, or give them up.
export async function leaveDevice() {
  const own = (await allEntries()).filter(isOwn);
  if (own.length && !confirm(section().dataset.signOutQuestion)) return false;
  document.dispatchEvent(new Event("signingout"));
  if (own.length) await removeEntries(own.map(({ key }) => key));
  await forgetBudgets();
  sessionStorage.clear();
  localStorage.clear();
  return true;
}

for (const name of ["queuechanged", "visibilitychange", "pageshown"]) document.addEventListener(name, show);
show();
