// Changing the theme and the blur on the spot. The server keeps the choice in a cookie for the next page.

const BLUR = "blur";
const BLUR_UNSENT = "blur unsent";
const root = document.documentElement;

function remember(choice) {
  const body = new URLSearchParams(choice);
  return fetch("/display", { method: "POST", body, redirect: "manual", keepalive: true }).catch(() => undefined);
}

export function setTheme(theme) {
  root.dataset.theme = theme;
  remember({ theme });
}

export const isBlurred = () => root.hasAttribute("data-blurred");

export function toggleBlur() {
  showBlurred(!isBlurred());
  localStorage.setItem(BLUR_UNSENT, "true");
  sendBlur();
}

async function sendBlur() {
  if (!localStorage.getItem(BLUR_UNSENT)) return;
  const reply = await remember({ blur: isBlurred() ? "on" : "" });
  if (reply?.type === "opaqueredirect") localStorage.removeItem(BLUR_UNSENT);
}

function showBlurred(blurred) {
  localStorage.setItem(BLUR, root.toggleAttribute("data-blurred", blurred) ? "on" : "off");
  for (const option of document.querySelectorAll("option[data-label]")) {
    if (isBlurred()) option.removeAttribute("label");
    else option.label = option.dataset.label;
  }
}

document.addEventListener("click", ({ target }) => target.closest("#blur-switch") && toggleBlur());

// The device's copy of a budget comes blurred, since it cannot know the latest choice.
const knowsBetter = localStorage.getItem(BLUR_UNSENT) || document.querySelector("[data-last-seen]");
showBlurred(knowsBetter ? localStorage.getItem(BLUR) !== "off" : isBlurred());
sendBlur();
addEventListener("online", sendBlur);
