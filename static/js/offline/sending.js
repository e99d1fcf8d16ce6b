// Sends the signed-in person's waiting transactions. The server runs no key twice, so any tab may send any entry.

import { isUnderWay, problemOf, refusalIn, sendFromScript } from "../saves.js";
import { allEntries, removeEntries, updateEntry } from "./queue.js";

const PATIENCE_MILLISECONDS = 20_000;
const AGAIN_MILLISECONDS = 5000;
const { user } = document.getElementById("app").dataset;
let isSending = false;
let timer;

// Resolves to "arrived", "refused" or "later".
async function send({ key, url, body }) {
  const sent = new URLSearchParams(body);
  sent.set("queued", "true");
  const reply = await sendFromScript(url, sent, AbortSignal.timeout(PATIENCE_MILLISECONDS));
  // A proxy or a hotel's network may answer too, but with neither header.
  if (reply.headers.has("HX-Redirect") || reply.headers.has("Pursefold-Key-Used")) {
    await removeEntries([key]);
    return "arrived";
  }
  const isOurs = reply.headers.get("Content-Type")?.includes("problem+json");
  // A crash may be this entry's doing, and must not hold up the others.
  if (!isOurs || reply.status === 429 || (reply.status !== 500 && (await problemOf(reply)))) return "later";
  await updateEntry(key, { refusal: await refusalIn(reply) });
  return "refused";
}

const waiting = async () => (await allEntries()).filter((entry) => entry.user === user && !entry.refusal);
// A clock that was set back must not hold an entry for long.
const isHeld = ({ key, notBefore = 0 }) => isUnderWay(key) || (Date.now() < notBefore && notBefore - Date.now() < PATIENCE_MILLISECONDS);

async function sendAll() {
  if (isSending) return;
  isSending = true;
  const outcomes = [];
  for (let entry; outcomes.at(-1) !== "later" && (entry = (await waiting()).find((one) => !isHeld(one))); ) {
    outcomes.push(await send(entry).catch(() => "later"));
  }
  isSending = false;
  if (outcomes.includes("arrived")) document.dispatchEvent(new Event("arrived"));
  clearTimeout(timer);
  if ((await waiting()).length) timer = setTimeout(sendAll, AGAIN_MILLISECONDS);
}

addEventListener("online", sendAll);
for (const name of ["visibilitychange", "queued"]) document.addEventListener(name, sendAll);
// By then htmx can show what has arrived.
addEventListener("load", () => setTimeout(sendAll));
