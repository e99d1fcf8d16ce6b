// Each preview replaces the last. The mapping must stay open through that, and the focus on the page.

let wasOpen, hadFocus;

document.addEventListener("htmx:before:swap", () => {
  wasOpen = document.getElementById("mapping")?.open;
  hadFocus = document.getElementById("preview")?.contains(document.activeElement) && document.activeElement;
});

document.addEventListener("htmx:finally:request", () => {
  if (wasOpen) document.getElementById("mapping")?.setAttribute("open", "");
  if (hadFocus && !hadFocus.isConnected) {
    (document.getElementById(hadFocus.id) ?? document.querySelector("#preview .button"))?.focus();
  }
  wasOpen = hadFocus = undefined;
});
