// Changing the theme and the blur on the spot. The server keeps the choice in a cookie for the next page.

const root = document.documentElement;

function remember(choice) {
  const body = new URLSearchParams(choice);
  fetch("/display", { method: "POST", body, redirect: "manual", keepalive: true }).catch(() => undefined);
}

export function setTheme(theme) {
  root.dataset.theme = theme;
  remember({ theme });
}

export const isBlurred = () => root.hasAttribute("data-blurred");

export function toggleBlur() {
  remember({ blur: root.toggleAttribute("data-blurred") ? "on" : "" });
  for (const option of document.querySelectorAll("option[data-label]")) {
    if (isBlurred()) option.removeAttribute("label");
    else option.label = option.dataset.label;
  }
}

document.addEventListener("click", ({ target }) => target.closest("#blur-switch") && toggleBlur());
