// Keeps an open page up with changes that others make to its budget, and with the date.

import { keepBudget } from "./offline/copies.js";
import { isCutOff, reportConnection, sayOfOthers } from "./toasts.js";

const POLL_MILLISECONDS = 3000;
const PATIENCE_MILLISECONDS = 10_000;
const app = document.getElementById("app");
const { home, user } = app.dataset;
const CLOCK_AHEAD = "server clock ahead";
const TYPED_INTO = "select, textarea, input:not([type=hidden], [type=file], [type=date], [type=checkbox], [type=radio])";

const ask = (path) => fetch(home + path, { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) }).catch(() => undefined);
const firstValue = (field) => field.defaultValue ?? (field.querySelector("[selected]") ?? field.options[0])?.value ?? "";
const unsaved = () => [...app.querySelectorAll(TYPED_INTO)].filter((field) => field.value !== firstValue(field));

// The device's copy stands in for another page. Only the Add page has the same scripts, and can take its place.
const isLastSeen = () => "lastSeen" in app.dataset;
const standsInForAdd = () => isLastSeen() && location.pathname === `${home}/add`;

// In the budget's time zone, and by the server's clock, also when that cannot be asked.
export function today() {
  const ahead = localStorage.getItem(CLOCK_AHEAD);
  if (ahead === null && !isLastSeen() && !isCutOff()) return app.dataset.today;
  const format = new Intl.DateTimeFormat("en", { timeZone: app.dataset.timeZone, year: "numeric", month: "2-digit", day: "2-digit" });
  const { year, month, day } = Object.fromEntries(format.formatToParts(Date.now() + Number(ahead)).map(({ type, value }) => [type, value]));
  return [`${year}-${month}-${day}`, app.dataset.today].sort()[1];
}

// Morphs the page as it is now over this one. The answer to a post, such as a preview, cannot be asked for again.
export async function refresh() {
  if ("answersPost" in app.dataset) return;
  const address = isLastSeen() && !standsInForAdd() ? `${home}/offline` : location.pathname + location.search;
  await htmx.ajax("GET", address, { source: app, replace: "false" });
}

// A morph spares only the field that has the focus. A refresh must spare all that were typed into.
let typed = [];

document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  typed = ctx.sourceElement === app ? unsaved().map((field) => [field, field.value]) : [];
});

app.addEventListener("htmx:after:swap", () => {
  for (const [field, value] of typed.splice(0)) if (field.value !== value) field.value = value;
  if (app.dataset.user !== user) location.reload(); // Someone else has signed in, in another tab.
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

export async function refreshIfStale() {
  if (!home || document.hidden) return;
  const reply = await ask("/version");
  reportConnection(reply?.status);
  if ([401, 404].includes(reply?.status)) keepBudget("denied");
  if (reply?.status === 404) return location.assign("/budgets");
  if (!reply?.ok) return;
  for (const mark of app.querySelectorAll("[data-unread]")) mark.hidden = reply.headers.get("Pursefold-Unread") === "0";
  latestVersion = await reply.text();
  localStorage.setItem(CLOCK_AHEAD, Date.parse(reply.headers.get("Pursefold-Now")) - Date.now());
  keepBudget(latestVersion);
  const isCurrent = !standsInForAdd() && app.dataset.version === latestVersion && app.dataset.today === reply.headers.get("Pursefold-Today");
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
  if (isLastSeen()) addEventListener("load", () => setTimeout(refreshIfStale));
  else keepBudget();
  document.addEventListener("saved", () => keepBudget());
  document.addEventListener("visibilitychange", refreshIfStale);
  addEventListener("online", refreshIfStale);
  document.addEventListener("outdated", refresh); // A preview that is out of date gives way to a new one.
}
