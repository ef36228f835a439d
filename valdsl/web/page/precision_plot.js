// Precision against recall, with a point for each statistic and cutoff.

import { html, svg } from "valdsl/dom.js";
import { formatCutoffs } from "valdsl/text.js";

const [WIDTH, HEIGHT] = [480, 340];
const [LEFT, RIGHT, TOP, BOTTOM] = [48, WIDTH - 16, 14, HEIGHT - 44];

// Shape as well as colour distinguishes the statistics.
function getSeriesStyle(statistic, statistics) {
  const seriesIndex = statistics.indexOf(statistic);
  return { symbol: "●■▲◆▼★"[seriesIndex % 6], style: `color: var(--series-${seriesIndex % 5})` };
}

export function renderSeriesName(statistic, statistics) {
  const { symbol, style } = getSeriesStyle(statistic, statistics);
  return html.span(html.span({ style }, `${symbol}\u00a0`), statistic);
}

/** Return evenly spaced round percentages that span `values`. */
function computeTicks(values) {
  const [minimum, maximum] = [Math.min(...values), Math.max(...values)];
  const step = [2, 5, 10].find((size) => maximum - minimum <= 7 * size) ?? 20;
  const low = Math.max(0, step * Math.floor(minimum / step - 0.5));
  const high = Math.min(100, step * Math.ceil(maximum / step + 0.5));
  return Array.from({ length: (high - low) / step + 1 }, (_, tickIndex) => low + tickIndex * step);
}

const createScale = (ticks, from, to) => (value) =>
  from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);

const renderText = (text, attributes) =>
  svg.text({ "text-anchor": "middle", "dominant-baseline": "central", ...attributes }, String(text));

export function renderPlot(rows, statistics) {
  const [recalls, precisions] = ["recall", "precision"].map((axis) => computeTicks(rows.map((row) => row[axis])));
  const [x, y] = [createScale(recalls, LEFT, RIGHT), createScale(precisions, BOTTOM, TOP)];
  const renderSeries = (statistic) => {
    const points = rows.filter((row) => row.statistic === statistic).sort((a, b) => a.recall - b.recall);
    const { symbol, style } = getSeriesStyle(statistic, statistics);
    const renderPoint = (row) =>
      svg.g(
        { class: "point", transform: `translate(${x(row.recall)} ${y(row.precision)})` },
        svg.title(`${statistic}, ${formatCutoffs(row.cutoffs)}: F ${row.f.toFixed(1)}`),
        row.selected && svg.circle({ r: 11 }),
        renderText(symbol),
      );
    const line = svg.polyline({ points: points.map((row) => `${x(row.recall)},${y(row.precision)}`).join(" ") });
    return svg.g({ class: "series", style }, line, points.map(renderPoint));
  };
  return svg.svg(
    {
      class: "plot",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Precision against recall; the table below has the figures",
    },
    recalls.map((tick) => [
      svg.path({ class: "grid", d: `M${x(tick)} ${TOP}V${BOTTOM}` }),
      renderText(tick, { x: x(tick), y: BOTTOM + 13 }),
    ]),
    precisions.map((tick) => [
      svg.path({ class: "grid", d: `M${LEFT} ${y(tick)}H${RIGHT}` }),
      renderText(tick, { x: LEFT - 15, y: y(tick) }),
    ]),
    renderText("Recall (%)", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 10 }),
    renderText("Precision (%)", { transform: `translate(9 ${(TOP + BOTTOM) / 2}) rotate(-90)` }),
    statistics.map(renderSeries),
  );
}
