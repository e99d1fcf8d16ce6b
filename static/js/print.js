// Readies a report for paper. A canvas keeps the colours and the size that it was drawn in, whatever the styles say.

const PAPER = { width: 690, height: 225 };
const root = document.documentElement;
const chart = () => Chart.getChart(document.querySelector("#chart canvas"));

let themeOnScreen;

addEventListener("beforeprint", () => {
  themeOnScreen = root.dataset.theme ?? "";
  root.dataset.theme = "light";
});
// A listener of its own, since charts.js draws the new theme between the two.
addEventListener("beforeprint", () => chart()?.resize(PAPER.width, PAPER.height));
addEventListener("afterprint", () => {
  root.dataset.theme = themeOnScreen;
  chart()?.resize();
});
document.addEventListener("click", ({ target }) => target.closest("#print") && print());
