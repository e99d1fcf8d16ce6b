// Keeps an open page up with changes that others make to its budget, and with the date.

import { reportConnection, sayOfOthers } from "./toasts.js";

const POLL_MILLISECONDS = 3000;
const PATIENCE_MILLISECONDS = 10_000;
const app = document.getElementById("app");
const { home } = app.dataset;
const TYPED_INTO = "select, textarea, input:not([type=hidden], [type=file], [type=date], [type=checkbox], [type=radio])";

const ask = (path) => fetch(home + path, { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) }).catch(() => undefined);
const firstValue = (field) => field.defaultValue ?? (field.querySelector("[selected]") ?? field.options[0])?.value ?? "";
const unsaved = () => [...app.querySelectorAll(TYPED_INTO)].filter((field) => field.value !== firstValue(field));

// Morphs the page as it is now over this one. The answer to a post, such as a preview, cannot be asked for again.
export async function refresh() {
  if ("answersPost" in app.dataset) return;
  await htmx.ajax("GET", location.pathname + location.search, { source: app, replace: "false" });
}

// A morph spares only the field that has the focus. A refresh must spare all that were typed into.
let typed = [];

document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  typed = ctx.sourceElement === app ? unsaved().map((field) => [field, field.value]) : [];
});

app.addEventListener("htmx:after:swap", () => {
  for (const [field, value] of typed.splice(0)) if (field.value !== value) field.value = value;
});

let failedVersion;
let latestVersion;

app.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const { status } = ctx.response;
  if (ctx.sourceElement !== app || status < 403 || status > 500) return;
  failedVersion = latestVersion;
  // What this page showed is gone.
  if (status === 404 && !unsaved().length) location.assign(`${home}/home`);
});

let toldOf;

async function tellWhoChangedIt() {
  const reply = await ask("/news");
  const news = reply?.ok && (await reply.json());
  if (!news || news.id === toldOf) return;
  toldOf = news.id;
  sayOfOthers(news.text);
}

async function refreshIfStale() {
  if (document.hidden) return;
  const reply = await ask("/version");
  reportConnection(reply?.status);
  if (reply?.status === 404) return location.assign("/budgets");
  if (!reply?.ok) return;
  for (const mark of app.querySelectorAll("[data-unread]")) mark.hidden = reply.headers.get("Pursefold-Unread") === "0";
  latestVersion = await reply.text();
  const isCurrent = app.dataset.version === latestVersion && app.dataset.today === reply.headers.get("Pursefold-Today");
  if (isCurrent || failedVersion === latestVersion || "answersPost" in app.dataset) return;
  // The address of this page may be about to change; the next poll will see.
  if (document.querySelector(".htmx-request, form[aria-busy]")) return;
  await refresh();
  await tellWhoChangedIt();
}

function poll() {
  setTimeout(() => refreshIfStale().finally(poll), POLL_MILLISECONDS);
}

if (home) {
  poll();
  document.addEventListener("visibilitychange", refreshIfStale);
  addEventListener("online", refreshIfStale);
  document.addEventListener("outdated", refresh); // A preview that is out of date gives way to a new one.
}
