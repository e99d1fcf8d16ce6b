// Under an edit, a file is attached as soon as it is chosen.

const chosen = new WeakMap();

document.addEventListener("change", ({ target }) => {
  if (!target.form?.matches("[data-attaches]") || !target.files.length) return;
  chosen.set(target.form, target.files[0]);
  target.value = ""; // So that choosing the same file again counts.
  target.form.requestSubmit();
});

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (chosen.has(ctx.request.form)) ctx.request.body.set("file", chosen.get(ctx.request.form));
});
