// Draws the summary's charts. Arms are told apart by position and label, never by colour alone.

import { element } from "./elements.js";
import { LABEL, placeLabels } from "./labels.js";
import { run } from "./run.js";

const { d3, document, Plot } = globalThis;
const [ACCENT, MUTED, FAINT, PAPER] = ["accent", "muted", "faint", "paper"].map((name) => `var(--${name})`);
const DASHES = "4 3";
const MOST_NAMED_ARMS = 7;
const WIDEST_LINEAR_RATIO = 6;
const FRONTIER = { stroke: ACCENT, strokeWidth: 6, strokeOpacity: 0.3 };

function chart(description, options) {
  return Plot.plot({ ariaLabel: description, style: { fontSize: "12px", fontFamily: "inherit" }, ...options });
}

function shortened(text, width) {
  const [characters, most] = [[...text], Math.floor(width / LABEL.characterWidth)];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

function curveChart(width, { arm: position }) {
  const arm = run.standings[position];
  const others = run.standings.filter((other) => other !== arm && !other.errors);
  const [line, band] = [
    { x: "k", y: "value" },
    { x: "k", y1: "low", y2: "high" },
  ];
  const title = ({ k, text }) => `Seq@${k} ${text}${arm.pass.length ? `\npass@${k} ${arm.pass[k - 1].text}` : ""}`;
  const highest = d3.max(run.standings, (each) => d3.max([...each.seq, ...each.pass], (point) => point.high));
  return chart(`${arm.label}: ${arm.seq.map(({ k, text }) => `Seq@${k} ${text}`).join(", ")}`, {
    ...{ width, height: Math.min(230, Math.max(140, width * 0.62)), marginLeft: 38, marginRight: 10, marginTop: 10 },
    marginBottom: 24,
    x: { label: null, ticks: d3.ticks(1, run.k, Math.min(run.k - 1, 5)), tickFormat: "d", tickSize: 0, tickPadding: 8 },
    y: { label: null, domain: [0, highest], nice: 4, ticks: 4, tickFormat: "%", tickSize: 0, grid: true },
    marks: [
      others.map((other) => Plot.line(other.seq, { ...line, stroke: FAINT, strokeWidth: 1 })),
      arm.errors
        ? Plot.areaY(arm.seq, { ...band, fill: MUTED, fillOpacity: 0.25, stroke: MUTED })
        : Plot.areaY(arm.seq, { ...band, fill: ACCENT, fillOpacity: 0.15 }),
      Plot.line(arm.pass, { ...line, strokeDasharray: DASHES }),
      !arm.errors && Plot.line(arm.seq, { ...line, stroke: ACCENT, strokeWidth: 2.5, marker: run.k < 9 && "dot" }),
      Plot.tip(arm.seq, Plot.pointerX({ x: "k", y: "level", title })),
    ].filter(Boolean),
  });
}

// Points are arms with {x, y, title, figures}. Where names would crowd the chart, they become numbers with a key.
function labelledScatter(description, width, { x, y, marks, points, unlabelled = [], height = 380, named }) {
  const frame = { width, height, marginLeft: 44, marginRight: 20, marginTop: 30, marginBottom: 42 };
  const bounds = { left: frame.marginLeft, right: width, top: 18, bottom: frame.height - frame.marginBottom };
  const range = [bounds.left, width - frame.marginRight];
  const across = x.type === "log" ? d3.scaleLog(x.domain, range) : d3.scaleLinear(x.domain, range).nice(5);
  const up = d3.scaleLinear(y.domain, [bounds.bottom, frame.marginTop]).nice(5);
  named ??= points.length <= MOST_NAMED_ARMS && points.every(({ label }) => shortened(label, width / 3) === label);
  const number = ({ label }) => String(run.standings.findIndex((arm) => arm.label === label) + 1);
  const textFor = (point) => `${point.recommended ? "★" : ""}${named ? point.label : number(point)}`;
  const boxes = placeLabels(
    points.map((point) => ({ x: across(point.x), y: up(point.y), text: textFor(point) })),
    bounds,
  );
  const labels = d3.zip(points, boxes).map(([point, box]) => ({ ...point, ...box }));
  const position = (key, suffix) => ({
    [`x${suffix}`]: (label) => across.invert(label[key][0]),
    [`y${suffix}`]: (label) => up.invert(label[key][1]),
  });
  const axis = { ticks: 5, tickSize: 0, tickPadding: 6, grid: true, labelArrow: "none" };
  const ticks = ticksOf(across, x.type, width < 450 ? 3 : 5);
  const drawing = chart(description, {
    ...frame,
    x: { ...axis, ...x, ticks, domain: across.domain(), labelAnchor: "center", labelOffset: 38 },
    y: { ...axis, ...y, domain: up.domain() },
    marks: [
      Plot.link(labels, { x1: "x", y1: "y", ...position("edge", 2), stroke: MUTED, strokeWidth: 0.7 }),
      marks,
      Plot.text(labels, {
        ...position("centre", ""),
        text: textFor,
        fill: "currentColor",
        stroke: PAPER,
        fontWeight: 600,
      }),
      Plot.tip([...points, ...unlabelled], Plot.pointer({ x: "x", y: "y", title: "title", lineWidth: 28 })),
    ],
  });
  const key = points.map((point) =>
    element("span", {}, element("b", {}, textFor(point)), point.label, element("i", {}, point.figures))
  );
  return element("div", {}, drawing, !named && element("p", { class: "legend key" }, key));
}

// A logarithmic scale offers nine ticks to a power of ten, which is too many to label.
function ticksOf(scale, type, most) {
  if (type !== "log") {
    return d3.range(most, 0, -1).map((count) => scale.ticks(count)).find(({ length }) => length <= most + 1);
  }
  const [low, high] = scale.domain();
  const powers = d3.range(Math.floor(Math.log10(low)), Math.log10(high));
  const leading = (digits) =>
    d3.cross(powers, digits, (power, digit) => Number(`${digit}e${power}`)).filter((tick) =>
      low <= tick && tick <= high
    );
  const ticks = [[1, 2, 5], [1, 3]].map(leading).find(({ length }) => length <= most) ?? leading([1]);
  return ticks.filter((_, at) => at % Math.ceil(ticks.length / most) === 0);
}

function armDots(points) {
  const fill = (arm) => (arm.independent ? MUTED : ACCENT);
  // Small and edged, so that arms that are close stay apart.
  return Plot.dot(points, {
    x: "x",
    y: "y",
    r: points.length > MOST_NAMED_ARMS ? 3.5 : 5,
    stroke: PAPER,
    strokeWidth: 0.7,
    fill,
  });
}

function revisionsChart(width) {
  const points = run.standings
    .filter(({ regression, repair }) => regression.of && repair.of)
    .map((arm) => ({
      ...arm,
      x: arm.regression.value,
      y: arm.repair.value,
      title: `${arm.label}\nrepairs ${arm.repair.text}\nregressions ${arm.regression.text}`,
    }));
  const floors = points.filter((arm) => arm.independent);
  const domain = (rate) => [0, Math.max(0.05, ...points.map((arm) => arm[rate].high))];
  const [floor, bar] = [
    { stroke: MUTED, strokeDasharray: DASHES },
    { stroke: ACCENT, strokeOpacity: 0.3, strokeWidth: 1.5 },
  ];
  return labelledScatter("Repair rate against regression rate, by design", width, {
    x: { label: "Regressions: passing requirements that broke", domain: domain("regression"), tickFormat: "%" },
    y: { label: "Repairs: failing requirements that were fixed", domain: domain("repair"), tickFormat: "%" },
    points,
    marks: [
      Plot.ruleX(floors, { x: "x", ...floor }),
      Plot.ruleY(floors, { y: "y", ...floor }),
      Plot.ruleY(points, { y: "y", x1: (arm) => arm.regression.low, x2: (arm) => arm.regression.high, ...bar }),
      Plot.ruleX(points, { x: "x", y1: (arm) => arm.repair.low, y2: (arm) => arm.repair.high, ...bar }),
      armDots(points),
    ],
  });
}

function costChart(width) {
  const priced = run.frontier.unit === "cost";
  const steps = run.frontier.points.map((point) => ({
    ...point,
    x: point.cost,
    y: point.level,
    title: `${point.label}\nSeq@${point.k} ${point.text}\n${point.spent}`,
  }));
  const points = run.standings.flatMap((arm) => {
    const last = steps.findLast(({ label }) => label === arm.label);
    return last ? [{ ...arm, ...last }] : [];
  });
  const open = points.filter(({ errors }) => errors);
  const optimal = d3.sort(
    steps.filter((step) => step.optimal),
    (step) => step.x,
  );
  // The frame fits the arms' final points. Their first attempts would squeeze those into a corner.
  const [lowest, highest] = d3.extent([...points.map(({ y }) => y), ...open.map(({ high }) => high)]);
  const leftmost = d3.min(points, ({ x }) => x) / 2;
  const earlier = optimal.filter(({ k, x, y }) => k < run.k && y >= lowest && x >= leftmost);
  const [cheapest, dearest] = d3.extent([...points, ...earlier], ({ x }) => x);
  const logarithmic = cheapest > 0 && dearest > WIDEST_LINEAR_RATIO * cheapest;
  const room = (dearest - cheapest) / 10 || dearest / 10 || 1;
  // On a narrower axis, a gap that is only noise would look large.
  const padding = Math.max(0.03, (0.3 - (highest - lowest)) / 2);
  const unit = priced ? "Cost of a task" : "Tokens for a task";
  return labelledScatter("Share solved against the cost of a task, by design", width, {
    x: {
      type: logarithmic ? "log" : "linear",
      label: logarithmic ? `${unit} (logarithmic)` : unit,
      domain: logarithmic ? [cheapest / 1.2, dearest * 1.2] : [Math.max(0, cheapest - room), dearest + room],
      // Plot's own format gives every tick the largest one's prefix, which turns 200 into "0k".
      tickFormat: (tick) => `${priced ? "$" : ""}${tick.toLocaleString("en", { maximumSignificantDigits: 6 })}`,
    },
    y: { label: "Solved", domain: [Math.max(0, lowest - padding), Math.min(1, highest + padding)], tickFormat: "%" },
    points: points.map((point) => ({ ...point, figures: point.spent })),
    unlabelled: earlier,
    marks: [
      Plot.line(optimal, { x: "x", y: "y", curve: "step-after", clip: true, ...FRONTIER }),
      Plot.dot(earlier, { x: "x", y: "y", r: 2, fill: MUTED }),
      Plot.ruleX(open, { x: "x", y1: "low", y2: "high", stroke: MUTED, strokeWidth: 4, strokeLinecap: "round" }),
      armDots(points.filter(({ errors }) => !errors)),
    ],
  });
}

function ranksChart(width) {
  const margin = Math.min(width * 0.42, 24 + d3.max(run.ranks, ({ model }) => model.length) * LABEL.characterWidth);
  const ends = ["pass", "seq"].map((by) =>
    // Tied models share a rank, and would share a line of text.
    d3.sort(run.ranks, (row) => row[by].rank).map((row, place) => ({ by, place, model: row.model, ...row[by] }))
  );
  const at = { x: "by", y: "place" };
  const text = (end) => `${shortened(end.model, margin - 16)}\n${end.text}`.trim();
  const order = (side) => side.map(({ model }) => model).join(", ");
  return chart(`By pass@${run.k}: ${order(ends[0])}. By Seq@${run.k}: ${order(ends[1])}.`, {
    ...{ width, height: 60 + 44 * run.ranks.length, marginLeft: margin, marginRight: margin, marginTop: 30 },
    x: {
      axis: "top",
      label: null,
      padding: 0,
      tickSize: 0,
      tickFormat: (by) => `${by === "seq" ? "Seq" : by}@${run.k}`,
    },
    y: { axis: null, domain: [run.ranks.length - 0.7, -0.4] },
    marks: [
      Plot.line(ends.flat(), { ...at, z: "model", stroke: ACCENT, strokeWidth: 2 }),
      Plot.dot(ends.flat(), { ...at, r: 11, fill: PAPER, stroke: ACCENT }),
      Plot.text(ends.flat(), { ...at, text: ({ rank }) => String(rank), fontSize: 11, fontWeight: 600 }),
      Plot.text(ends[0], { ...at, text, title: "model", lineHeight: 1.2, textAnchor: "end", dx: -16 }),
      Plot.text(ends[1], { ...at, text, title: "model", lineHeight: 1.2, textAnchor: "start", dx: 16 }),
    ],
  });
}

const AMOUNTS = {
  context: ["Context: tokens in the largest prompt", "", ""],
  cost: ["Cost of a task", "$", ""],
  tokens: ["Tokens for a task", "", ""],
  latency: ["Time for a task", "", " s"],
};
// Histories that were not swept are circles. The page's legend has the same order.
const SHAPES = ["square", "triangle", "diamond", "cross"];

function historyChart(width, { unit }) {
  const { floor } = run.histories;
  const kinds = [...new Set(run.histories.points.map(({ kind }) => kind).filter(Boolean))];
  const points = run.histories.points.map((point) => ({
    ...point,
    x: point.amounts[unit].value,
    y: point.level,
    label: shortened(point.name, width / 2),
    recommended: point.smallest,
    title: `${point.history}\nsolved ${point.text}\n${point.amounts[unit].text}`,
  }));
  const [label, before, after] = AMOUNTS[unit];
  const [least, most] = d3.extent(points, ({ x }) => x);
  const room = (most - least) / 10 || most / 10 || 1;
  const at = { x: "x", y: "y" };
  // In the order of the setting. A small history can have the larger context, if its episodes run longer.
  const sizes = d3.sort(points.filter(({ kind }) => kind), ({ name }) => parseFloat(name));
  return labelledScatter(`Share solved against ${unit}, by history`, width, {
    x: {
      label,
      domain: [Math.max(0, least - room), most + room],
      tickFormat: (tick) => `${before}${tick.toLocaleString("en", { maximumSignificantDigits: 6 })}${after}`,
    },
    y: {
      label: "Solved",
      domain: [Math.max(0, Math.min(floor, ...points.map(({ low }) => low))), d3.max(points, ({ high }) => high)],
      tickFormat: "%",
    },
    points,
    height: 300,
    named: true,
    marks: [
      Plot.ruleY(floor > 0 ? [floor] : [], { stroke: MUTED, strokeDasharray: DASHES }),
      Plot.ruleX(points, { x: "x", y1: "low", y2: "high", stroke: ACCENT, strokeOpacity: 0.25, strokeWidth: 1.5 }),
      Plot.line(sizes, { ...at, z: "kind", stroke: ACCENT, strokeWidth: 1.5 }),
      Plot.dot(points, {
        ...at,
        r: 4.5,
        symbol: ({ kind }) => (kind ? SHAPES[kinds.indexOf(kind) % SHAPES.length] : "circle"),
        fill: ({ safe }) => (safe ? ACCENT : PAPER),
        stroke: ACCENT,
        strokeWidth: 1.5,
      }),
    ],
  });
}

const CHARTS = {
  curve: curveChart,
  revisions: revisionsChart,
  cost: costChart,
  ranks: ranksChart,
  history: historyChart,
};

// Drawn again at each new width, since scaling a chart would shrink its text.
export function drawCharts() {
  // Every width is read first, since reading one after a change lays the whole page out again.
  const holders = [...document.querySelectorAll("[data-chart]")].map((holder) => [holder, holder.clientWidth]);
  for (const [holder, width] of holders) {
    if (width && width !== Number(holder.dataset.width)) {
      holder.dataset.width = width;
      holder.replaceChildren(CHARTS[holder.dataset.chart](width, holder.dataset));
    }
  }
}
