// Puts an answer into words.

// Returns a number with so many significant digits at most, and a true minus sign.
export function written(number, digits = 3) {
  if (number === Infinity) return "∞";
  return String(Number(number.toPrecision(digits))).replace("-", "−");
}

function roundedUp(bound) {
  if (bound === 0) return "0";
  const unit = 10 ** (Math.floor(Math.log10(bound)) - 1);
  return (unit * Math.ceil(bound / unit)).toExponential(1).replace("-", "−");
}

export const counted = (number) => number.toLocaleString("en");

export function summaryOf(scene, answer) {
  const degree = `Mean degree ${answer.mean_degree.toFixed(answer.mean_degree < 10 ? 1 : 0)}.`;
  if (scene.labels.length === 0) return degree;
  return `${degree} The solver's error is at most ${roundedUp(answer.error_bound)}.`;
}

// Returns what is wrong with the scene, or nothing.
export function troubleOf(scene, answer, wantsLabels) {
  const sentences = [];
  const pieces = 1 + answer.piece.reduce((most, piece) => Math.max(most, piece));
  const stranded = answer.u.filter(Number.isNaN).length;
  if (pieces > 1) sentences.push(`The graph falls into ${counted(pieces)} pieces.`);
  if (scene.labels.length === 0) {
    if (wantsLabels) sentences.push("Without a label, any constant is a solution.");
  } else if (stranded > 0) {
    const subject =
      stranded === 1 ? "1 red vertex reaches" : `${counted(stranded)} red vertices reach`;
    sentences.push(`${subject} no label.`);
  }
  if (scene.edges && answer.indptr.length === 0)
    sentences.push("There are too many edges to draw.");
  return sentences.join(" ");
}

export const REMARKS = {
  solution: () => "",

  path(answer) {
    if (answer.steepest.length < 2) return "No path has any slope.";
    const slope = written(answer.steepest_slope);
    return `Orange: the steepest path of all, with slope ${slope}. White: that through the pointer.`;
  },

  ball(answer) {
    if (answer.extremes.length === 0) return "The ball reaches no label.";
    const [least, most, here] = [...answer.extremes, answer.centre].map((v) =>
      written(answer.u[v]),
    );
    return `In the ball, u runs from ${least} (▼) to ${most} (▲). At its centre u is ${here}.`;
  },

  cone(answer) {
    const [contact] = answer.contact;
    if (contact === undefined) return "The test set must be joined to the apex and to a label.";
    const key = "Blue: the test set. Orange: its boundary.";
    if (!answer.ball.includes(contact)) return `${key} The cone touches (★) on the boundary.`;
    const inside = `${key} The cone touches (★) INSIDE the set`;
    if (contact === answer.tip) return `${inside}, at its own apex.`;
    return answer.labeled.includes(contact) ? `${inside}, at a label.` : `${inside}.`;
  },

  scales(answer) {
    const degree = counted(answer.neighbours.length);
    const hops = answer.ring.reduce((most, ring) => Math.max(most, ring));
    return `The centre has degree ${degree}. Bands of width h in its ball: ${hops}.`;
  },
};

// Returns both sides of an inequality, with enough digits to tell them apart, and the true sign.
function comparison(left, right, sign) {
  const choices = Array.from({ length: 15 }, (_, k) => 3 + k);
  const digits = choices.find((count) => written(left, count) !== written(right, count)) ?? 3;
  return `${written(left, digits)} ${sign} ${written(right, digits)}`;
}

const CONDITIONS = [
  { title: "(2.17a) Edges are short", left: "h", signs: [">", "≤"] },
  { title: "(2.17b) A ball holds several hops", left: "h/ε", signs: ["≥", "<"] },
  { title: "(2.17c) The errors fit their budget", left: "φ(h)/h + δₙ/h", signs: [">", "≤"] },
];

// Returns the conditions of Assumption 4, and what Theorem 2.2 then says.
export function verdictsOf(answer, isRegular) {
  const verdicts = CONDITIONS.map(({ title, left, signs }, k) => {
    const [smaller, larger, holds] = answer.conditions.subarray(3 * k, 3 * k + 3);
    return {
      holds: holds === 1,
      title,
      detail: `${left} = ${comparison(smaller, larger, signs[holds])}`,
    };
  });
  if (!isRegular) {
    verdicts.push({
      holds: false,
      title: "Assumption 2",
      detail: "The domain has an inner corner.",
    });
  }
  const holds = verdicts.every((verdict) => verdict.holds);
  const title = holds ? "Theorem 2.2 applies" : "Theorem 2.2 is silent";
  const detail = holds
    ? `error ≤ ${written(answer.terms[3])} C`
    : "Its bound would have these terms:";
  return [...verdicts, { holds, title, detail }];
}
