// The result of run_report, as a chart and its table.

const MOST_BARS = 12;
const MOST_STACKED = 5;
const MOST_LABEL_CHARACTERS = 16;
const MEASURES = { spending: "Spending", income: "Income", net: "Net amounts", budgeted: "Budgeted" };
const WITH_NONE = { category: "Uncategorized", group: "Uncategorized", payee: "No payee", tag: "No tag" };
// Each series has its own hatching, so that colour is not needed to tell them apart. These are strokes on an 8 px tile.
const HATCHINGS = ["", "M-1 9L9 -1", "M0 4H8", "M-1 -1L9 9", "M4 0V8", "M-1 9L9 -1M-1 -1L9 9"];

let chart;

const shortened = (text) => (text.length > MOST_LABEL_CHARACTERS ? `${text.slice(0, MOST_LABEL_CHARACTERS - 1)}…` : text);
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
const periodName = ({ name }) => (/^\d{4}-\d\d$/.test(name) ? monthName(name, "short") : name.replace("-", " "));

function itemName(report, item) {
  if (report.group_by === "month") return periodName(item);
  const isShared = item.group && report.items.some((other) => other !== item && other.name === item.name);
  return isShared ? `${item.group}: ${item.name}` : (item.name ?? WITH_NONE[report.group_by]);
}

// In minor units, so that no float touches it.
function less(total, parts) {
  const digits = total.split(".")[1]?.length ?? 0;
  const left = parts.reduce((sum, part) => sum - BigInt(part.replace(".", "")), BigInt(total.replace(".", "")));
  const size = String(left < 0 ? -left : left).padStart(digits + 1, "0");
  return (left < 0 ? "-" : "") + (digits ? `${size.slice(0, -digits)}.${size.slice(-digits)}` : size);
}

function plotOf(report) {
  const compared = (entries) => [
    { name: days(report), amounts: entries.map((one) => one.total) },
    ...(report.compare ? [{ name: days(report.previous_range), amounts: entries.map((one) => one.previous) }] : []),
  ];
  const { items, periods } = report;
  if (report.group_by === "month") return { labels: periods.map(periodName), series: compared(periods) };
  if (!report.step) {
    const drawn = items.slice(0, MOST_BARS);
    return { isRows: true, labels: drawn.map((item) => itemName(report, item)), series: compared(drawn) };
  }
  const series = items.slice(0, MOST_STACKED).map((item) => ({ name: itemName(report, item), amounts: item.amounts }));
  // A transaction counts under each of its tags, so tags cannot be piled up.
  const stacked = report.group_by !== "tag";
  if (stacked && items.length + report.left_out > series.length) {
    const amounts = periods.map((period, at) => less(period.total, series.map((one) => one.amounts[at])));
    series.push({ name: "All others", amounts });
  }
  if (report.compare) series.push({ ...compared(periods)[1], isLine: true });
  return { stacked, labels: periods.map(periodName), series };
}

function colourOf(variable) {
  const probe = main.appendChild(element("span", {}));
  probe.style.color = `var(${variable})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function fillOf(at) {
  const pen = element("canvas", { width: 8, height: 8 }).getContext("2d");
  Object.assign(pen, { fillStyle: colourOf(`--series-${at}`), strokeStyle: colourOf("--page"), lineWidth: 1.5 });
  pen.fillRect(0, 0, 8, 8);
  pen.stroke(new Path2D(HATCHINGS[at]));
  return pen.createPattern(pen.canvas, "repeat");
}

function legendEntry(series, at) {
  if (series.isLine) return element("span", {}, element("i", { class: "dashes" }), series.name);
  const pen = element("canvas", { width: 16, height: 16, "aria-hidden": "true" }).getContext("2d");
  pen.fillStyle = fillOf(at);
  pen.fillRect(0, 0, 16, 16);
  return element("span", {}, pen.canvas, series.name);
}

function draw(canvas, { isRows, stacked, labels, series }, sign) {
  const [text, muted, rule] = ["--text", "--muted", "--rule"].map(colourOf);
  const compact = new Intl.NumberFormat(host.context.locale, { notation: "compact", maximumSignificantDigits: 4 });
  const datasets = series.map((one, at) => ({
    label: one.name,
    data: one.amounts.map((amount) => (amount == null ? null : sign * Number(amount))),
    ...(one.isLine
      ? { type: "line", stack: "line", borderColor: text, backgroundColor: text, borderWidth: 2, borderDash: [5, 3], pointRadius: 2 }
      : { order: 1, backgroundColor: fillOf(at), maxBarThickness: isRows ? 18 : 44 }),
  }));
  const names = {
    stacked,
    grid: { display: false },
    border: { display: false },
    ticks: { color: muted, maxRotation: 0, autoSkip: !isRows, autoSkipPadding: 12, callback: (at) => shortened(labels[at]) },
  };
  const amounts = {
    stacked,
    grid: { color: ({ tick }) => (tick?.value === 0 ? muted : rule) },
    border: { display: false },
    ticks: { color: muted, maxRotation: 0, maxTicksLimit: 6, callback: (value) => compact.format(value || 0).replace("-", "−") },
  };
  const label = ({ datasetIndex: at, dataIndex }) => ` ${series[at].name}: ${money(series[at].amounts[dataIndex])}`;
  const options = {
    animation: false,
    maintainAspectRatio: false,
    indexAxis: isRows ? "y" : "x",
    interaction: { mode: "index", axis: isRows ? "y" : "x", intersect: false },
    scales: isRows ? { y: names, x: amounts } : { x: names, y: amounts },
    plugins: { legend: { display: false }, tooltip: { callbacks: { label } } },
  };
  Chart.defaults.font.family = getComputedStyle(main).fontFamily;
  chart = new Chart(canvas, { type: "bar", data: { labels, datasets }, options });
}

function tableOf(report, title) {
  const periods = report.step ? report.periods : [];
  const sums = { total: "Total", ...(report.compare && { previous: "Previous", change: "Change" }) };
  const items = report.group_by === "month" ? report.items.toSorted((a, b) => a.id.localeCompare(b.id)) : report.items;
  const row = (name, one, amounts) => {
    const cells = [...Object.keys(sums).map((field) => one[field]), ...amounts].map((amount) => amountCell(amount));
    return element("tr", {}, element("th", { scope: "row" }, name), cells);
  };
  const titles = [...Object.values(sums), ...periods.map((one) => periodName(one) + (one.whole ? "" : " (in part)"))];
  const head = titles.map((text) => element("th", { scope: "col", class: "amount" }, text));
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, element("th", { scope: "col" }, capitalized(report.group_by)), head)),
    element("tbody", {}, items.map((item) => row(itemName(report, item), item, item.amounts))),
    element("tfoot", {}, row("Total", report, periods.map((one) => one.total))),
  );
  return element("div", { class: "scrolls", role: "group", "aria-label": title, tabindex: 0 }, table);
}

function notesOn(report, plot) {
  return [
    plot.isRows && report.items.length > MOST_BARS && `The chart has the ${MOST_BARS} largest.`,
    report.previous_in_part,
    report.cut ?? (report.left_out > 0 && `The total includes ${report.left_out} more that the table leaves out.`),
    report.group_by === "tag" && "A transaction counts under each of its tags, and once in the total.",
  ].filter(Boolean);
}

function linkTo(report) {
  if (!host.capabilities.openLinks) return note(`In the dashboard: ${report.url}`);
  const button = element("button", {}, "Open in Pursefold");
  button.addEventListener("click", () => openLink(report.url));
  return button;
}

connect("Pursefold report", (report) => {
  const title = `${MEASURES[report.measure]} by ${report.group_by}`;
  const header = element("header", {}, element("h1", {}, title), note(`${days(report)}, in ${report.currency}`));
  chart?.destroy();
  if (!report.items.length) return main.replaceChildren(header, element("p", {}, "Nothing matches."), linkTo(report));
  const plot = plotOf(report);
  const canvas = element("canvas", { role: "img", "aria-label": `${title}. The table has the same figures.` });
  const box = element("div", { class: plot.isRows ? "plot rows" : "plot" }, canvas);
  box.style.setProperty("--bars", plot.labels.length * (report.compare ? 1.4 : 1));
  const legend = (plot.series.length > 1 || "stacked" in plot) && element("figcaption", {}, plot.series.map(legendEntry));
  main.replaceChildren(
    header,
    figures({ Total: report.total, Previous: report.previous, Change: report.change }),
    element("div", { class: plot.isRows ? "body beside" : "body" }, element("figure", {}, legend, box), tableOf(report, title)),
    ...notesOn(report, plot).map(note),
    linkTo(report),
  );
  draw(canvas, plot, report.measure === "spending" ? -1 : 1);
});
