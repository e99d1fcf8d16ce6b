// Shows that a request is under way. Its form or button can say what it does with data-working="Importing…".
// The stylesheet holds both back for a moment, so that quick requests show nothing.

const toast = document.getElementById("toast-working");
const underWay = new Map();

function update() {
  document.documentElement.toggleAttribute("data-busy", underWay.size > 0);
  toast.textContent = [...underWay.values()].findLast(Boolean) ?? "";
  toast.hidden = !toast.textContent;
}

function begin(key, source) {
  underWay.set(key, source.closest("[data-working]")?.dataset.working);
  update();
}

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id !== "app") begin(ctx, ctx.request.submitter ?? ctx.sourceElement);
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  underWay.delete(ctx);
  update();
});

// A plain form is under way until the next page comes.
addEventListener("submit", ({ defaultPrevented, target: form, submitter }) => {
  if (!defaultPrevented && form.getAttribute("method") === "post") begin(form, submitter ?? form);
});

// Back can bring this page back just as it was left.
addEventListener("pageshow", () => {
  underWay.clear();
  update();
});
