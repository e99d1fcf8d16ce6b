// Draws each chart from the data on its figure, and again when the page or the theme changes.

import { minorUnits, money } from "./locale.js";
import { fillOf, lineOf } from "./patterns.js";

const { locale } = document.documentElement.dataset;
const MOST_LABEL_CHARACTERS = 18;
const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 4, numberingSystem: "latn" });
const shortened = (text) => (text.length > MOST_LABEL_CHARACTERS ? `${text.slice(0, MOST_LABEL_CHARACTERS - 1)}…` : text);
const shade = (colour) => Chart.helpers.color(colour).alpha(0.2).rgbString();

// By canvas, its chart and what that was drawn from.
const drawn = new Map();

function datasetOf(series, colour, { kind, series: { length } }, pageColour) {
  const shared = { label: series.name, data: series.values.map(Number), backgroundColor: colour, borderColor: colour };
  const marks = length > 1 ? series.colour : undefined;
  const bar = { type: "bar", order: 1, borderRadius: 2, maxBarThickness: kind === "rows" ? 18 : 44 };
  if (!series.is_line) return { ...shared, ...bar, backgroundColor: fillOf(marks, colour, pageColour) };
  // A stack of its own keeps a line from being piled onto the columns.
  const pointRadius = kind === "steps" || series.values.length > 36 ? 0 : 3;
  const band = series.closes_band && { fill: { target: "-1", above: shade(colour), below: shade(colour) } };
  return { ...shared, ...lineOf(marks), ...band, type: "line", stack: `line ${series.colour}`, borderWidth: 2, pointRadius, pointHitRadius: 8, stepped: kind === "steps" };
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
  const axes = {
    indexAxis: isRows ? "y" : "x",
    interaction: { mode: "index", axis: isRows ? "y" : "x", intersect: false },
    scales: isRows ? { y: names, x: amounts } : { x: names, y: amounts },
  };
  const linkAt = (event, within) => {
    const [hit] = within.getElementsAtEventForMode(event, "nearest", { intersect: true }, false);
    return hit && series[hit.datasetIndex].links[hit.index];
  };
  const describe = ({ datasetIndex, dataIndex }) =>
    ` ${series[datasetIndex].name}: ${series[datasetIndex].texts[dataIndex] ?? money(minorUnits(series[datasetIndex].values[dataIndex]))}`;
  return {
    animation: false,
    maintainAspectRatio: false,
    ...(kind === "donut" ? { cutout: "58%" } : axes),
    plugins: { legend: { display: false }, tooltip: { callbacks: { label: describe } } },
    onHover: (event, _, within) => (within.canvas.style.cursor = linkAt(event, within) ? "pointer" : ""),
    onClick(event, _, within) {
      // A tap shows the figures, since a finger cannot hover.
      const link = event.native.pointerType !== "touch" && linkAt(event, within);
      if (link) location.assign(link);
    },
  };
}

function chartOn(figure, canvas, style) {
  const data = JSON.parse(figure.dataset.chart);
  const { kind, labels, series, colours: slices } = data;
  const colours = [...figure.querySelectorAll(".swatch")].map((swatch) => getComputedStyle(swatch).color);
  const pageColour = style.backgroundColor;
  const backgroundColor = slices.map((name, at) => fillOf(name, colours[at], pageColour));
  const datasets =
    kind === "donut"
      ? [{ data: series[0].values.map(Number), backgroundColor, borderColor: pageColour, hoverBorderColor: pageColour }]
      : series.map((one, at) => datasetOf(one, colours[at], data, pageColour));
  canvas.parentElement.style.setProperty("--bars", labels.length * (series.length > 1 ? 1.25 : 1));
  Chart.defaults.font.family = style.fontFamily;
  return new Chart(canvas, { type: kind === "donut" ? "doughnut" : "bar", data: { labels, datasets }, options: optionsFor(data, style) });
}

const sourceOf = (canvas) => canvas.closest("[data-chart]")?.dataset.chart + getComputedStyle(canvas.parentElement).color;

function draw() {
  for (const [canvas, { chart, source }] of drawn) {
    if (canvas.isConnected && source === sourceOf(canvas)) continue;
    chart.destroy();
    drawn.delete(canvas);
  }
  for (const canvas of document.querySelectorAll("canvas.plot")) {
    if (drawn.has(canvas)) continue;
    const chart = chartOn(canvas.closest("[data-chart]"), canvas, getComputedStyle(canvas.parentElement));
    drawn.set(canvas, { chart, source: sourceOf(canvas) });
  }
}

draw();
document.fonts.ready.then(() => drawn.forEach(({ chart }) => chart.update()));
document.addEventListener("htmx:after:swap", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
