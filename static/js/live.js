// Keeps an open page up with changes that others make to its budget.

import { reportConnection } from "./toasts.js";

const POLL_MILLISECONDS = 3000;
const app = document.getElementById("app");

// Morphs the page as it is now over this one.
export function refresh() {
  return htmx.ajax("GET", location.pathname + location.search, { source: app, replace: "false" });
}

async function refreshIfStale() {
  if (document.hidden) return;
  const reply = await fetch(`${app.dataset.home}/version`, { headers: { "HX-Request": "true" } }).catch(() => undefined);
  reportConnection(reply?.status);
  if (reply?.status === 404) return location.assign("/budgets");
  if (!reply?.ok || (await reply.text()) === app.dataset.version) return;
  // The address of this page may be about to change; the next poll will see.
  if (!document.querySelector(".htmx-request")) await refresh();
}

function poll() {
  setTimeout(() => refreshIfStale().finally(poll), POLL_MILLISECONDS);
}

if (app.dataset.home) {
  poll();
  document.addEventListener("visibilitychange", refreshIfStale);
}
