// Dragging a category or a group to a new place. The panel has buttons that do the same.

const app = document.getElementById("app");
let dragged;

const idOf = (element) => element?.dataset.categoryId ?? element?.dataset.groupId ?? "";

// Where the dragged thing would land: the row or group that shows the line, and what to tell the server.
function landing({ target, clientY }) {
  const group = dragged && target.closest?.("[data-group-id]");
  if (!group || group.parentElement !== dragged.closest("table")) return undefined;
  const isGroup = dragged.matches("tbody");
  const over = isGroup ? group : target.closest("tr");
  const { top, height } = over.getBoundingClientRect();
  const isAbove = !over.matches(".group") && clientY < top + height / 2;
  const next = isAbove ? over : over.nextElementSibling;
  if (over === dragged || next === dragged) return undefined;
  const path = `/${isGroup ? "envelope-groups" : "envelopes"}/${idOf(dragged)}/place`;
  const before = idOf(next) || (over.dataset.followedBy ?? ""); // What follows may be on the next page.
  return { over, line: isAbove ? "above" : "below", path, values: { before, group: idOf(group) } };
}

function clearLine() {
  for (const one of document.querySelectorAll("[data-drop]")) delete one.dataset.drop;
}

document.addEventListener("dragstart", ({ target, dataTransfer }) => {
  if (!target.matches?.(".grip")) return;
  dragged = target.closest("[data-category-id], [data-group-id]");
  dataTransfer.effectAllowed = "move";
  dataTransfer.setDragImage(target.closest("tr"), 0, 0);
});

document.addEventListener("dragover", (event) => {
  clearLine();
  const place = landing(event);
  if (!place) return;
  event.preventDefault();
  place.over.dataset.drop = place.line;
});

document.addEventListener("drop", (event) => {
  const place = landing(event);
  if (!place) return;
  event.preventDefault();
  htmx.ajax("POST", app.dataset.home + place.path, { source: app, values: place.values });
});

document.addEventListener("dragend", () => {
  dragged = undefined;
  clearLine();
});
