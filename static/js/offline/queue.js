// The transactions that the server has not confirmed yet, each under its form's key. They outlast the browser.
// An entry is { key, url, body, user, madeAt, shown }, and may have `notBefore` or `refusal`.

const otherTabs = new BroadcastChannel("queue");
const changed = () => document.dispatchEvent(new Event("queuechanged"));
otherTabs.onmessage = changed;

const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

// It is opened for each use, since a phone may cut off a connection that lies idle.
async function withEntries(mode, work) {
  const opening = indexedDB.open("pursefold");
  opening.onupgradeneeded = () => opening.result.createObjectStore("entries", { keyPath: "key" });
  const database = await done(opening);
  try {
    const transaction = database.transaction("entries", mode, { durability: "strict" });
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const [result] = await Promise.all([work(transaction.objectStore("entries")), committed]);
    return result;
  } finally {
    database.close();
  }
}

async function write(work) {
  await withEntries("readwrite", work);
  changed();
  otherTabs.postMessage(null);
}

// Oldest first. A browser that allows no storage has none.
export async function allEntries() {
  const entries = await withEntries("readonly", (store) => done(store.getAll())).catch(() => []);
  return entries.sort((one, other) => one.madeAt - other.madeAt);
}

// Before its first attempt, of which nobody is told: most entries are gone again in a moment.
export const putEntry = (entry) => withEntries("readwrite", (store) => store.put(entry));

export const removeEntries = (keys) => write((store) => keys.forEach((key) => store.delete(key)));

// One that another tab has sent or discarded does not come back.
export const updateEntry = (key, fields) => write(async (store) => {
  const entry = await done(store.get(key));
  if (entry) store.put({ ...entry, ...fields });
});
