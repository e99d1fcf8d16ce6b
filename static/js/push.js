// Turns Web Push on and off in this browser. The server's subscription ends with the sign-in, so after one that ran out
// it is made again, but only for the person who turned it on.

const { user, signIn } = document.getElementById("bell").dataset;
const panel = document.getElementById("push");
const turnedOn = () => JSON.parse(localStorage.getItem("push"));
const manager = async () => (await navigator.serviceWorker.ready).pushManager;
const asBase64Url = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

function show(state) {
  for (const part of panel?.children ?? []) part.hidden = part.dataset.state !== state;
}

async function ask(path, fields) {
  const post = fields && { method: "POST", body: new URLSearchParams(fields) };
  const reply = await fetch(`/notifications/push${path}`, { headers: { "HX-Request": "true" }, ...post });
  if (!reply.ok) throw new Error(reply.statusText);
  return reply;
}

async function turnOn() {
  if (Notification.permission !== "granted" && (await Notification.requestPermission()) !== "granted") {
    return Notification.permission === "denied" ? "blocked" : "off";
  }
  const { key } = await (await ask("")).json();
  const earlier = await (await manager()).getSubscription();
  if (earlier && asBase64Url(earlier.options.applicationServerKey) !== key) await earlier.unsubscribe();
  const subscription = await (await manager()).subscribe({ userVisibleOnly: true, applicationServerKey: key });
  const { endpoint, keys } = subscription.toJSON();
  await ask("/on", { endpoint, ...keys });
  localStorage.setItem("push", JSON.stringify({ user, signIn, endpoint }));
  return "on";
}

async function forget() {
  localStorage.removeItem("push");
  await (await (await manager()).getSubscription())?.unsubscribe();
  return "off";
}

async function turnOff() {
  await ask("/off", {});
  return forget();
}

async function currentState() {
  if (!isSecureContext) return "insecure";
  if (!("PushManager" in window && "Notification" in window)) return "unsupported";
  if (Notification.permission === "denied") return "blocked";
  const kept = turnedOn();
  if (kept && (kept.user !== user || Notification.permission !== "granted")) return turnOff();
  // A browser may give a subscription another endpoint at any time.
  if (kept && (kept.signIn !== signIn || kept.endpoint !== (await (await manager()).getSubscription())?.endpoint)) return turnOn();
  if (panel && (await (await ask("")).json()).is_on) return "on";
  return panel && kept ? forget() : "off";
}

const follow = (step) => step().then(show, () => show("failed"));

panel?.addEventListener("click", ({ target }) => target.dataset.turn && follow(target.dataset.turn === "on" ? turnOn : turnOff));

document.addEventListener("signingout", () => turnedOn() && forget());

follow(currentState);
