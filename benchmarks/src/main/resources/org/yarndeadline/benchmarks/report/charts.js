// Runs in Rhino, before ECharts, which looks for timers and for a global object.
"use strict";

globalThis.self = globalThis.global = globalThis;
globalThis.setTimeout = globalThis.clearTimeout = () => 0;

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const OURS = { "deadline": "#d55e00", "deadline-preempt": "#e69f00" };
const OTHERS = ["#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#999999"];
// The page's own text colour, light or dark.
const TEXT = { color: "currentColor" };

globalThis.svgOf = function (json) {
  const chart = JSON.parse(json);
  const names = Object.keys(chart.lines);
  const legendHeight = 22 * Math.ceil(names.length / 3);
  const axis = (name, nameGap) => ({
    name, nameGap, nameLocation: "middle", nameTextStyle: TEXT, axisLabel: TEXT, splitLine: { lineStyle: { color: "#8884" } },
  });
  const along = chart.categories.length > 0 ? { type: "category", data: chart.categories, boundaryGap: false } : { scale: true };
  const drawing = echarts.init(null, null, { renderer: "svg", ssr: true, width: 420, height: 240 + legendHeight });
  drawing.setOption({
    animation: false,
    color: OTHERS,
    grid: { left: 52, right: 20, top: 16 + legendHeight, bottom: 44 },
    // With no browser, text widths are guesses, so the legend wraps well before the edge.
    legend: { itemWidth: 16, itemGap: 14, width: 340, textStyle: TEXT },
    xAxis: Object.assign(axis(chart.xName, 28), along),
    yAxis: axis(chart.yName, 36),
    series: names.map((name) => ({
      name,
      type: "line",
      color: OURS[name],
      showSymbol: chart.lines[name].length < 30,
      lineStyle: { width: OURS[name] ? 2.5 : 1.5 },
      data: chart.lines[name],
    })),
  });
  return drawing.renderToSVGString({ useViewBox: true });
};
