// What tells a chart's series apart besides colour. The legend's swatches in reports.css have the same patterns.

const SIZE = 8;
// By the name of a colour: the strokes of a tile, the dashes of a line, and the shape of its points.
const MARKS = {
  second: { strokes: "M-2 2l4-4M0 8l8-8M6 10l4-4", dashes: [7, 4], point: "rect" },
  third: { strokes: "M1 2h2M5 6h2", dashes: [2, 3], point: "triangle" },
  fourth: { strokes: "M0 4h8", dashes: [12, 4], point: "rectRot" },
  fifth: { strokes: "M-2 6l4 4M0 0l8 8M6-2l4 4", dashes: [8, 3, 2, 3], point: "crossRot" },
  sixth: { strokes: "M4 0v8", dashes: [3, 7], point: "star" },
  seventh: { strokes: "M0 4h8M4 0v8", dashes: [2, 2, 2, 7], point: "cross" },
};

export const lineOf = (name) => ({ borderDash: MARKS[name]?.dashes ?? [], pointStyle: MARKS[name]?.point ?? "circle" });

export function fillOf(name, colour, pageColour) {
  if (!MARKS[name]) return colour;
  const tile = new OffscreenCanvas(SIZE, SIZE).getContext("2d");
  tile.fillStyle = colour;
  tile.fillRect(0, 0, SIZE, SIZE);
  Object.assign(tile, { strokeStyle: pageColour, globalAlpha: 0.6, lineWidth: 1.5 });
  tile.stroke(new Path2D(MARKS[name].strokes));
  return tile.createPattern(tile.canvas, "repeat");
}
