// Shows that a request is under way. Its form or button can say what it does with data-working="Importing…".
// The stylesheet holds both back for a moment, so that quick requests show nothing.

const toast = document.getElementById("toast-working");
const underWay = new Map();

function update() {
  document.documentElement.toggleAttribute("data-busy", underWay.size > 0);
  toast.textContent = [...underWay.values()].findLast(Boolean) ?? "";
  toast.hidden = !toast.textContent;
}

export function showProgress(request, isUnderWay, text) {
  if (isUnderWay) underWay.set(request, text);
  else underWay.delete(request);
  update();
}

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id !== "app") showProgress(ctx, true);
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => showProgress(ctx, false));

// Back can bring this page back just as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) underWay.clear();
  update();
});
