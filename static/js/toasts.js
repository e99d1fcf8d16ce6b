// Messages that belong to no field.

const MESSAGE_MILLISECONDS = 8000;
let timer;

export function say(text) {
  const toast = document.getElementById("toast-message");
  toast.textContent = text;
  toast.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => (toast.hidden = true), MESSAGE_MILLISECONDS);
}

// Call it with each reply's status, or with none when no reply came. Returns whether something is wrong.
export function reportConnection(status) {
  const isOffline = [undefined, 502, 503, 504].includes(status);
  document.getElementById("toast-offline").hidden = !isOffline;
  document.getElementById("toast-signed-out").hidden = status !== 401;
  return isOffline || status === 401;
}
