// Each preview replaces the last. What is open must stay so through that, and the focus on the page.

let opened, hadFocus;

document.addEventListener("htmx:before:swap", () => {
  opened = [...document.querySelectorAll("#preview details[open]")].map(({ id }) => id);
  hadFocus = document.getElementById("preview")?.contains(document.activeElement) && document.activeElement;
});

document.addEventListener("htmx:finally:request", () => {
  for (const id of opened ?? []) document.getElementById(id)?.setAttribute("open", "");
  if (hadFocus && !hadFocus.isConnected) {
    (document.getElementById(hadFocus.id) ?? document.querySelector("#preview .button"))?.focus();
  }
  opened = hadFocus = undefined;
});

// Leaving such a field for the Import button would start a preview, and the click would be lost.
document.addEventListener("change", (event) => event.target.closest("[data-needs-no-preview]") && event.stopPropagation(), true);
