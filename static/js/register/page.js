// The register, and its keys. None acts while a field has the focus.

import { singleKeysAreOn } from "../keys.js";
import { editRow, startEntry } from "./editing.js";
import "./picker.js";
import { act, currentRow, focusRow, hasSelection, moveBy, selectAll, toggle } from "./selection.js";

function select(event) {
  const box = currentRow().querySelector(".pick input");
  box.checked = event.shiftKey || !box.checked;
  toggle(box, event.shiftKey);
}

function actionFor({ key, target, ctrlKey, metaKey, altKey }) {
  const row = currentRow();
  const isOnRow = row && !target.matches("button, a");
  if (ctrlKey || metaKey) return key === "a" && row && (() => selectAll(true));
  if (altKey) return undefined;
  if (key === "Escape") return hasSelection() && (() => selectAll(false));
  if (row && key === "ArrowDown") return () => moveBy(1);
  if (row && key === "ArrowUp") return () => moveBy(-1);
  if (isOnRow && key === "Enter") return () => editRow(row);
  if (isOnRow && key === " ") return select;
  if (!singleKeysAreOn()) return undefined;
  if (key === "l" && row && !hasSelection() && row.querySelector("button.mark")) return () => row.querySelector("button.mark").click();
  const bulk = document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.dataset.bulkAction;
  return bulk ? () => act(bulk) : { j: () => moveBy(1), k: () => moveBy(-1), a: startEntry }[key];
}

document.addEventListener("keydown", (event) => {
  const leavesSearch = event.target.id === "search" && event.key === "ArrowDown";
  const isTaken = event.target.closest("input:not(.pick *), select, textarea, dialog, .popup, .editor");
  const action = leavesSearch ? () => focusRow(0) : !isTaken && event.key && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});

// Firefox ticks a box when Space is let go, whatever became of the press.
document.addEventListener("keyup", (event) => event.key === " " && event.target.matches(".transaction .pick input") && event.preventDefault());
