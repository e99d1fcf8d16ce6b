// Draws the Sankey diagram from the data on its figure, and again when the page, its width or the theme changes.

const WIDTH_FOR_CATEGORIES = 720;
// In pixels. The plug-in shrinks gaps and bands together to fit, so a gap ends up at about half of this.
const gapFor = (isWide) => (isWide ? 26 : 44);

let chart;
let drawn;

// Every node with its key and column, and the bands between them. The order of a column is the server's.
function layOut({ sources, middle }, hasCategories) {
  const nodes = [];
  const bands = [];
  const place = (node, column) => String(nodes.push({ ...node, column }) - 1);
  const join = (from, to, node) => bands.push({ from, to, flow: Number(node.size), node });
  const centre = place(middle, 1);
  for (const source of sources) join(place(source, 0), centre, source);
  for (const use of middle.parts) {
    const key = place(use, 2);
    join(centre, key, use);
    for (const category of hasCategories ? use.parts : []) join(key, place(category, 3), category);
  }
  return { nodes, bands };
}

function datasetOf({ nodes, bands }, figure, style, isWide) {
  const byKey = (valueOf) => Object.fromEntries(nodes.map((node, key) => [key, valueOf(node, key)]));
  const colours = byKey(({ colour }) => getComputedStyle(figure.querySelector(`.swatch.${colour}`)).color);
  const most = isWide ? 24 : 20;
  const shortened = (name) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);
  return {
    data: bands,
    labels: byKey(({ name, figure, column }) => `${shortened(name)}${isWide || column === 1 ? "  " : "\n"}${figure}`),
    column: byKey(({ column }) => column),
    priority: byKey((_, key) => key),
    colorFrom: ({ raw }) => colours[raw?.from],
    colorTo: ({ raw }) => colours[raw?.to],
    flowColor: ({ raw }) => raw && Chart.helpers.color(colours[nodes[raw.to].column === 1 ? raw.from : raw.to]).alpha(0.28).rgbString(),
    borderWidth: 0,
    nodeWidth: 8,
    nodeMinSize: 2,
    nodePadding: gapFor(isWide),
    nodePaddingMode: "even",
    nodeLabels: {
      color: style.color,
      font: { family: style.fontFamily, size: isWide ? 12 : 11, lineHeight: 1.15 },
      position: byKey(({ column }) => ["right", "top", "left", "left"][column]),
    },
  };
}

const optionsFor = () => ({
  animation: false,
  maintainAspectRatio: false,
  layout: { padding: { top: 36, bottom: 16, left: 0, right: 10 } },
  plugins: { tooltip: { displayColors: false, callbacks: { label: ({ raw: { node } }) => `${node.name}: ${node.figure}` } } },
  onHover: (_, [hit], within) => (within.canvas.style.cursor = linkOf(hit, within) ? "pointer" : ""),
  onClick(event, [hit], within) {
    // A tap shows the figure, since a finger cannot hover.
    const link = event.native.pointerType !== "touch" && linkOf(hit, within);
    if (link) location.assign(link);
  },
});

const linkOf = (hit, within) => hit && within.data.datasets[0].data[hit.index].node.link;

function draw() {
  const figure = document.getElementById("sankey");
  const canvas = figure?.querySelector("canvas");
  const style = canvas && getComputedStyle(canvas.parentElement);
  const isWide = figure?.clientWidth >= WIDTH_FOR_CATEGORIES;
  const wanted = canvas && figure.dataset.chart + style.color + isWide;
  if (wanted === drawn && canvas === chart?.canvas) return;
  chart?.destroy();
  [chart, drawn] = [undefined, wanted];
  if (!canvas) return;
  const diagram = layOut(JSON.parse(figure.dataset.chart), isWide);
  const inColumn = (at) => diagram.nodes.filter(({ column }) => column === at).length;
  canvas.parentElement.style.setProperty("--height", `${(Math.max(...[0, 2, 3].map(inColumn)) + 6) * gapFor(isWide) * 1.1}px`);
  Chart.defaults.font.family = style.fontFamily;
  chart = new Chart(canvas, { type: "sankey", data: { datasets: [datasetOf(diagram, figure, style, isWide)] }, options: optionsFor() });
}

draw();
document.fonts.ready.then(() => chart?.update());
addEventListener("resize", draw);
document.addEventListener("htmx:after:swap", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
