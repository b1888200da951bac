// Delaunay's triangles, between which the colours and level lines are interpolated.

const HINTS = 24; // The search for a point's triangle starts from a grid of so many cells a side.
const JITTER = 1e-7; // Of the cloud's size. After it, no three points are on a line.
const FAR = 100; // The first triangle is so much larger than the cloud.
const STINT = 2000; // So many points are inserted within one frame of the screen.

// Lets the browser take input and draw, in the middle of a long job.
export const giveWay = () => new Promise((resume) => setTimeout(resume));

const next = (edge) => (edge % 3 === 2 ? edge - 2 : edge + 1);
const previous = (edge) => next(next(edge));

// Promises three vertices for each triangle. The points must lie in [0, size]².
export async function triangulate(xs, ys, size) {
  const n = xs.length;
  const x = [...xs.map((value, k) => value / size + JITTER * Math.sin(k)), -FAR, FAR, 0];
  const y = [...ys.map((value, k) => value / size + JITTER * Math.sin(k * k)), -FAR, -FAR, FAR];

  // Triangle t has the edges 3t, 3t + 1 and 3t + 2, anticlockwise.
  const start = [n, n + 1, n + 2]; // The vertex at which each edge starts.
  const twin = [-1, -1, -1]; // The same edge in the triangle on its other side.

  function pair(edge, other) {
    twin[edge] = other;
    if (other >= 0) twin[other] = edge;
  }

  function isRightOf(edge, p) {
    const a = start[edge];
    const b = start[next(edge)];
    return (x[b] - x[a]) * (y[p] - y[a]) < (y[b] - y[a]) * (x[p] - x[a]);
  }

  function isInCircle(a, b, c, p) {
    const square = (v) => (x[v] - x[p]) ** 2 + (y[v] - y[p]) ** 2;
    const cross = (v, w) => (x[v] - x[p]) * (y[w] - y[p]) - (y[v] - y[p]) * (x[w] - x[p]);
    return square(a) * cross(b, c) + square(b) * cross(c, a) + square(c) * cross(a, b) > 0;
  }

  // Walks towards p, and returns the first edge of the triangle that holds it.
  function locate(p, from) {
    let first = from;
    for (;;) {
      const exit = [first, first + 1, first + 2].find((edge) => isRightOf(edge, p));
      if (exit === undefined) return first;
      first = twin[exit] - (twin[exit] % 3);
    }
  }

  // Flips an edge that faces the new point, if the triangle behind it comes too close.
  function mend(edge) {
    const other = twin[edge];
    if (other < 0) return;
    const p = start[previous(edge)];
    const q = start[previous(other)];
    if (!isInCircle(start[edge], start[other], p, q)) return;
    start[edge] = q;
    start[other] = p;
    pair(edge, twin[previous(other)]);
    pair(other, twin[previous(edge)]);
    pair(previous(edge), previous(other));
    mend(edge);
    mend(next(other));
  }

  // Divides a triangle into three that meet at p.
  function insert(p, first) {
    const corners = start.slice(first, first + 3);
    const outside = twin.slice(first, first + 3);
    const parts = [first, start.length, start.length + 3];
    start.push(0, 0, 0, 0, 0, 0);
    twin.push(0, 0, 0, 0, 0, 0);
    parts.forEach((part, k) => {
      start[part] = corners[k];
      start[part + 1] = corners[(k + 1) % 3];
      start[part + 2] = p;
      pair(part, outside[k]);
      pair(part + 1, parts[(k + 1) % 3] + 2);
    });
    parts.forEach(mend);
  }

  const hints = new Int32Array(HINTS * HINTS);
  for (let p = 0; p < n; p++) {
    const cell = Math.floor(HINTS * x[p]) + HINTS * Math.floor(HINTS * y[p]);
    hints[cell] = locate(p, hints[cell]);
    insert(p, hints[cell]);
    if (p % STINT === STINT - 1) await giveWay();
  }

  const triangles = [];
  for (let first = 0; first < start.length; first += 3) {
    const corners = start.slice(first, first + 3);
    if (Math.max(...corners) < n) triangles.push(corners);
  }
  return triangles;
}
