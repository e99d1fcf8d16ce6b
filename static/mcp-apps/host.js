// What both apps share: the talk with the host, which is JSON-RPC over postMessage, and ways to write text and amounts.

const PROTOCOL_VERSION = "2026-01-26";
const INITIALIZE_ID = 0;
const root = document.documentElement;
const main = document.querySelector("main");
const host = { capabilities: {}, context: {} };
let lastId = INITIALIZE_ID;

const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const openLink = (url) => post({ id: ++lastId, method: "ui/open-link", params: { url } });

// Strings among the children become text nodes, so no name can become markup.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

// Intl formats a decimal string exactly, which it would not do for a number.
function money(amount) {
  if (amount == null) return "";
  const digits = amount.split(".")[1]?.length ?? 0;
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return new Intl.NumberFormat(host.context.locale, format).format(amount).replace("-", "−");
}

const dateFormat = (options) => new Intl.DateTimeFormat(host.context.locale, { ...options, timeZone: "UTC" });
const days = (span) => dateFormat({ dateStyle: "medium" }).formatRange(new Date(span.start_date), new Date(span.end_date));
const monthName = (name, month) => dateFormat({ month, year: "numeric" }).format(new Date(name));
const note = (text) => element("p", { class: "muted" }, text);
const amountCell = (amount, kind = "") => element("td", { class: `amount ${kind}` }, money(amount));

function figures(amounts) {
  const shown = Object.entries(amounts).filter(([, amount]) => amount != null);
  return element("dl", {}, shown.map(([name, amount]) => element("div", {}, element("dt", {}, name), element("dd", {}, money(amount)))));
}

function reportHeight() {
  const { height, maxHeight = Infinity } = host.context.containerDimensions ?? {};
  const wanted = Math.min(Math.ceil(main.getBoundingClientRect().height), maxHeight);
  if (height === undefined) post({ method: "ui/notifications/size-changed", params: { height: wanted } });
}

function followHost(changes) {
  const { theme, styles, safeAreaInsets } = Object.assign(host.context, changes);
  root.removeAttribute("style");
  if (theme) root.style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.style.setProperty(name, value ?? "");
  for (const [side, pixels] of Object.entries(safeAreaInsets ?? {})) root.style.setProperty(`--inset-${side}`, `${pixels}px`);
}

// `show` fills <main> from a tool's structuredContent. It is called again whenever the look changes.
function connect(name, show) {
  let result;

  function render() {
    if (!result) return;
    if (result.structuredContent && !result.isError) return show(result.structuredContent);
    main.replaceChildren(element("p", { class: "text", role: "alert" }, result.content?.map((block) => block.text).join("\n")));
  }

  function start({ hostCapabilities, hostContext }) {
    host.capabilities = hostCapabilities;
    followHost(hostContext);
    post({ method: "ui/notifications/initialized" });
    new ResizeObserver(reportHeight).observe(main);
  }

  function notice(method, params) {
    if (method === "ui/notifications/tool-result") {
      result = params;
      render();
    } else if (method === "ui/notifications/tool-cancelled") {
      main.replaceChildren(note("This was cancelled."));
    } else if (method === "ui/notifications/host-context-changed") {
      followHost(params);
      // A host may answer each new height with new dimensions, and drawing again would lose the scroll and the focus.
      if (["theme", "styles", "locale"].some((key) => key in params)) render();
      if (params.containerDimensions) reportHeight();
    }
  }

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (method === undefined) {
      if (id === INITIALIZE_ID && data.result) start(data.result);
    } else if (id === undefined) {
      notice(method, params);
    } else if (method === "ping" || method === "ui/resource-teardown") {
      post({ id, result: {} });
    } else {
      post({ id, error: { code: -32601, message: "Method not found" } });
    }
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);
  const appInfo = { name, version: root.dataset.version };
  post({ id: INITIALIZE_ID, method: "ui/initialize", params: { appInfo, appCapabilities: {}, protocolVersion: PROTOCOL_VERSION } });
}
