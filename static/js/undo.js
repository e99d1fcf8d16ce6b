// Offers Undo after each change, and takes this tab's changes back one by one with Ctrl+Z.

import { detailOf } from "./errors.js";
import { refresh, refreshIfStale } from "./live.js";
import { post } from "./saves.js";
import { say } from "./toasts.js";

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
  if (toast.undo && !toast.list) keep("Redo", []);
  offer(toast.list ?? "Undo", toast);
}

let isStepping = false;

async function takeStep(list, save) {
  isStepping = true;
  const reply = await post(save, { "HX-Request": "true" });
  isStepping = false;
  if (!reply) return;
  keep(list, steps(list).filter((one) => one !== save.url));
  if (!reply.ok) return say(detailOf(await reply.text()));
  offer(list === "Undo" ? "Redo" : "Undo", takeToast() ?? { text: "Done." });
  await refresh();
}

export function step(list) {
  if (isStepping) return;
  const url = steps(list).at(-1);
  if (!url) return say(`There is nothing to ${list.toLowerCase()} in this tab. Activity has every change.`);
  const save = { url, body: new URLSearchParams(), resend: () => takeStep(list, save) };
  takeStep(list, save);
}

// A save of an earlier page, whose form is not here.
document.addEventListener("resend", async ({ detail: save }) => {
  const reply = await post(save, { "HX-Request": "true" });
  if (!reply) return;
  if (!reply.ok) return say(`A change on “${save.title}” was not saved. ${detailOf(await reply.text())}`);
  announce();
  await refresh();
});

// Transactions that waited on the device.
document.addEventListener("arrived", () => {
  announce();
  refreshIfStale();
});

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
  if (!event.repeat) step(event.shiftKey ? "Redo" : "Undo");
});

announce();
