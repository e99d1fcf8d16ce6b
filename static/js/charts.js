// Draws a report's chart from the data on its figure, and again when the page or the theme changes.

import { minorUnits, money } from "./locale.js";

const { locale } = document.documentElement.dataset;
const MOST_LABEL_CHARACTERS = 18;
const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 4, numberingSystem: "latn" });
const shortened = (text) => (text.length > MOST_LABEL_CHARACTERS ? `${text.slice(0, MOST_LABEL_CHARACTERS - 1)}…` : text);

let chart;
let drawn;

function datasetOf(series, colour, kind) {
  const shared = { label: series.name, data: series.values.map(Number), backgroundColor: colour, borderColor: colour };
  if (!series.is_line) return { ...shared, type: "bar", order: 1, borderRadius: 2, maxBarThickness: kind === "rows" ? 18 : 44 };
  // A stack of its own keeps a line from being piled onto the columns.
  const pointRadius = kind === "steps" || series.values.length > 36 ? 0 : 2.5;
  return { ...shared, type: "line", stack: "line", borderWidth: 2, pointRadius, pointHitRadius: 8, stepped: kind === "steps" };
}

function optionsFor({ kind, labels, series }, style) {
  const isRows = kind === "rows";
  const stacked = kind === "stack";
  const names = {
    stacked,
    grid: { display: false },
    border: { display: false },
    ticks: { color: style.color, maxRotation: 0, autoSkip: !isRows, autoSkipPadding: 16, callback: (at) => shortened(labels[at]) },
  };
  const amounts = {
    stacked,
    beginAtZero: kind !== "steps",
    grace: kind === "steps" ? "10%" : 0,
    grid: { color: ({ tick }) => (tick?.value === 0 ? style.outlineColor : style.borderTopColor) },
    border: { display: false },
    ticks: { color: style.color, maxRotation: 0, maxTicksLimit: 6, callback: (value) => compact.format(value || 0).replace("-", "−") },
  };
  const linkAt = (event, within) => {
    const [hit] = within.getElementsAtEventForMode(event, "nearest", { intersect: true }, false);
    return hit && series[hit.datasetIndex].links[hit.index];
  };
  const describe = ({ datasetIndex, dataIndex }) =>
    ` ${series[datasetIndex].name}: ${money(minorUnits(series[datasetIndex].values[dataIndex]))}`;
  return {
    animation: false,
    maintainAspectRatio: false,
    indexAxis: isRows ? "y" : "x",
    interaction: { mode: "index", axis: isRows ? "y" : "x", intersect: false },
    scales: isRows ? { y: names, x: amounts } : { x: names, y: amounts },
    plugins: { legend: { display: false }, tooltip: { callbacks: { label: describe } } },
    onHover: (event, _, within) => (within.canvas.style.cursor = linkAt(event, within) ? "pointer" : ""),
    onClick(event, _, within) {
      // A tap shows the figures, since a finger cannot hover.
      const link = event.native.pointerType !== "touch" && linkAt(event, within);
      if (link) location.assign(link);
    },
  };
}

function draw() {
  const figure = document.getElementById("chart");
  const canvas = figure?.querySelector("canvas");
  const style = canvas && getComputedStyle(canvas.parentElement);
  const wanted = canvas && figure.dataset.chart + style.color;
  if (wanted === drawn && canvas === chart?.canvas) return;
  chart?.destroy();
  [chart, drawn] = [undefined, wanted];
  if (!canvas) return;
  const data = JSON.parse(figure.dataset.chart);
  const colours = [...figure.querySelectorAll(".swatch")].map((swatch) => getComputedStyle(swatch).color);
  const datasets = data.series.map((series, at) => datasetOf(series, colours[at], data.kind));
  canvas.parentElement.style.setProperty("--bars", data.labels.length);
  Chart.defaults.font.family = style.fontFamily;
  chart = new Chart(canvas, { type: "bar", data: { labels: data.labels, datasets }, options: optionsFor(data, style) });
}

draw();
document.fonts.ready.then(() => chart?.update());
document.addEventListener("htmx:after:swap", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
