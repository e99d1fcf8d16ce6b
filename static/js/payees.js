// The box above the list ticks every payee that is shown.

document.addEventListener("change", ({ target }) => {
  if (target.id !== "tick-all") return;
  for (const box of document.querySelectorAll('[name="payee"]')) box.checked = target.checked;
});
