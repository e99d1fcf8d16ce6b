// The installed app's service worker. It keeps one page, which says that there is no connection, and no budget data.

const CACHE = STATIC;
const PAGE = "/offline";
const FILES = ["css/base.css", "css/controls.css", "logo.svg", "vendor/inter/inter-latin-wght-normal.woff2"];

addEventListener("install", (event) => {
  const page = new Request(PAGE, { redirect: "error" });
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll([page, ...FILES.map((file) => STATIC + file)])));
  skipWaiting();
});

addEventListener("activate", (event) => {
  const older = caches.keys().then((names) => names.filter((name) => name !== CACHE));
  event.waitUntil(older.then((names) => Promise.all(names.map((name) => caches.delete(name)))));
});

addEventListener("fetch", (event) => {
  const { method, mode, url } = event.request;
  const { pathname } = new URL(url);
  const isPage = method === "GET" && mode === "navigate" && (pathname === "/" || pathname.startsWith("/budgets"));
  if (isPage || FILES.some((file) => pathname.endsWith(file))) {
    event.respondWith(fetch(event.request).catch(() => caches.match(isPage ? PAGE : url, { ignoreVary: true })));
  }
});
