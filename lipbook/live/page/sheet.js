// A cloud, laid out on the square on which it is drawn. This depends on no label.
import { giveWay, triangulate } from "./mesh.js";

export const SIDE = 480; // All drawing is in these units, with y downwards.
export const PIXELS = 320; // The colours are computed on so many pixels a side, and then stretched.
const MARGIN = 18; // Leaves room for a label on the boundary.
const WIDEST = 3; // The largest circumradius of a triangle, in mean spacings of the points.

// Returns the maps between the domain's plane and the square.
export function viewOf(bounds) {
  const [[left, bottom], [right, top]] = bounds;
  const scale = (SIDE - 2 * MARGIN) / Math.max(right - left, top - bottom);
  const middle = [(left + right) / 2, (bottom + top) / 2];
  return {
    scale,
    toSheet: ([x1, x2]) => [
      SIDE / 2 + scale * (x1 - middle[0]),
      SIDE / 2 - scale * (x2 - middle[1]),
    ],
    toPlane: ([x, y]) => [middle[0] + (x - SIDE / 2) / scale, middle[1] - (y - SIDE / 2) / scale],
  };
}

export async function sheetOf(cloud, n) {
  const view = viewOf(cloud.bounds);
  const xs = new Float64Array(n);
  const ys = new Float64Array(n);
  for (let k = 0; k < n; k++) {
    [xs[k], ys[k]] = view.toSheet([cloud.points[2 * k], cloud.points[2 * k + 1]]);
  }
  const curves = cloud.outline.map((curve) => curve.map(view.toSheet));
  const outline = new Path2D();
  for (const curve of curves) {
    outline.moveTo(...curve[0]);
    for (const place of curve) outline.lineTo(...place);
    outline.closePath();
  }

  // A triangle that spans a hole would carry colours across it, and a sliver along the boundary.
  const isInside = insideTest(curves);
  const mean = (values, [a, b, c]) => (values[a] + values[b] + values[c]) / 3;
  const mesh = await triangulate(xs, ys, SIDE);
  await giveWay();
  const triangles = mesh
    .filter((triangle) => isInside(mean(xs, triangle), mean(ys, triangle)))
    .filter((triangle) => circumradius(xs, ys, triangle) < (WIDEST * SIDE) / Math.sqrt(n));
  await giveWay();
  return { cloud, n, ...view, xs, ys, outline, triangles, ...pixelsOf(xs, ys, triangles) };
}

function circumradius(xs, ys, [a, b, c]) {
  const side = (v, w) => Math.sqrt((xs[v] - xs[w]) ** 2 + (ys[v] - ys[w]) ** 2);
  const cross = (xs[a] - xs[c]) * (ys[b] - ys[c]) - (ys[a] - ys[c]) * (xs[b] - xs[c]);
  return (side(a, b) * side(b, c) * side(c, a)) / Math.abs(2 * cross);
}

// Returns a test of whether closed curves surround a place, to within a unit.
function insideTest(curves) {
  const crossings = Array.from({ length: SIDE }, () => []);
  for (const curve of curves) {
    for (let k = 1; k < curve.length; k++) {
      const [xa, ya] = curve[k - 1];
      const [xb, yb] = curve[k];
      for (let row = Math.ceil(Math.min(ya, yb)); row < Math.max(ya, yb); row++) {
        crossings[row].push(xa + ((xb - xa) * (row - ya)) / (yb - ya));
      }
    }
  }
  return (x, y) => crossings[Math.round(y)].filter((crossing) => crossing < x).length % 2 === 1;
}

// Returns three vertices for each pixel, and their shares in its colour.
function pixelsOf(xs, ys, triangles) {
  const corners = new Int32Array(3 * PIXELS * PIXELS).fill(-1);
  const shares = new Float32Array(3 * PIXELS * PIXELS);
  const x = xs.map((value) => (value * PIXELS) / SIDE - 0.5);
  const y = ys.map((value) => (value * PIXELS) / SIDE - 0.5);
  const known = [];

  function give(pixel, a, b, c, shareA, shareB) {
    if (corners[3 * pixel] >= 0) return;
    known.push(pixel);
    corners[3 * pixel] = a;
    corners[3 * pixel + 1] = b;
    corners[3 * pixel + 2] = c;
    shares[3 * pixel] = shareA;
    shares[3 * pixel + 1] = shareB;
    shares[3 * pixel + 2] = 1 - shareA - shareB;
  }

  for (const [a, b, c] of triangles) {
    const area = (x[a] - x[c]) * (y[b] - y[c]) - (y[a] - y[c]) * (x[b] - x[c]);
    const left = Math.ceil(Math.min(x[a], x[b], x[c]));
    const right = Math.max(x[a], x[b], x[c]);
    const bottom = Math.max(y[a], y[b], y[c]);
    for (let row = Math.ceil(Math.min(y[a], y[b], y[c])); row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const shareA = ((column - x[c]) * (y[b] - y[c]) - (row - y[c]) * (x[b] - x[c])) / area;
        const shareB = ((x[a] - x[c]) * (row - y[c]) - (y[a] - y[c]) * (column - x[c])) / area;
        if (shareA >= 0 && shareB >= 0 && shareA + shareB <= 1) {
          give(row * PIXELS + column, a, b, c, shareA, shareB);
        }
      }
    }
  }
  x.forEach((_, v) => give(Math.round(y[v]) * PIXELS + Math.round(x[v]), v, v, v, 1, 0));

  // Between the triangles and the boundary, a pixel copies its neighbour. The list grows meanwhile.
  const steps = [-1, 1, -PIXELS, PIXELS];
  for (let k = 0; k < known.length; k++) {
    const at = 3 * known[k];
    for (const step of steps) {
      const pixel = known[k] + step;
      if (pixel < 0 || pixel >= PIXELS * PIXELS) continue;
      give(pixel, corners[at], corners[at + 1], corners[at + 2], shares[at], shares[at + 1]);
    }
  }
  return { corners, shares };
}
