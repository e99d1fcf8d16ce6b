// Offers Undo after each change, and takes this tab's changes back one by one with Ctrl+Z.

import { detailOf } from "./forms.js";
import { refresh } from "./live.js";
import { reportConnection, say } from "./toasts.js";

const COOKIE = "pursefold_toast";
const MOST_STEPS = 50;
const { home } = document.getElementById("app").dataset;

// Each list holds the addresses that take a step back, latest last. A redo is the undo of an undo.
const steps = (list) => JSON.parse(sessionStorage.getItem(`${list} ${home}`)) ?? [];
const keep = (list, addresses) => sessionStorage.setItem(`${list} ${home}`, JSON.stringify(addresses.slice(-MOST_STEPS)));

function takeToast() {
  const value = document.cookie.match(`(?:^|; )${COOKIE}=([^;]+)`)?.[1];
  if (!value) return undefined;
  document.cookie = `${COOKIE}=; path=/; max-age=0`;
  return JSON.parse(decodeURIComponent(value));
}

function offer(list, { text, undo }) {
  if (!undo?.startsWith(`${home}/`)) return say(text);
  keep(list, [...steps(list), undo]);
  say(text, { label: list, run: () => step(list) });
}

// Shows what the last post had to say.
function announce() {
  const toast = takeToast();
  if (!toast) return;
  if (toast.undo) keep("Redo", []);
  offer("Undo", toast);
}

let isStepping = false;

export async function step(list) {
  if (isStepping) return;
  const address = steps(list).at(-1);
  if (!address) return say(`There is nothing to ${list.toLowerCase()} in this tab. Activity has every change.`);
  isStepping = true;
  const options = { method: "POST", redirect: "manual", headers: { "HX-Request": "true" } };
  const reply = await fetch(address, options).catch(() => undefined);
  isStepping = false;
  if (reportConnection(reply?.status)) return;
  keep(list, steps(list).filter((one) => one !== address));
  if (reply.status >= 400) return say(detailOf(await reply.text()));
  offer(list === "Undo" ? "Redo" : "Undo", takeToast() ?? { text: "Done." });
  await refresh();
}

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  // When the reply leads to another page, that one shows the toast.
  if (ctx.request.method !== "GET" && !ctx.keepIndicators) announce();
});

document.addEventListener("keydown", (event) => {
  if (!home || event.key?.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  // In a field that was typed in, the keys stay the browser's.
  const field = event.target;
  if (field.selectionStart != null && field.value !== field.defaultValue) return;
  event.preventDefault();
  step(event.shiftKey ? "Redo" : "Undo");
});

announce();
