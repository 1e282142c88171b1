// Chart.js inside a template. It is loaded when a view first needs it.
import { html, noChange } from './lib/lit-html.js';
import { Directive, directive } from './lib/directive.js';

export const tone = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Hues a golden angle apart stay distinct, however many there are. */
export const hue = (index, opacity = 1) => `hsl(${(215 + index * 137.5) % 360} 60% 52% / ${opacity})`;

const draw = directive(class extends Directive {
  #data;

  update({ element }, [data, configure]) {
    if (data !== this.#data) {
      this.#data = data;
      import('./lib/chart.umd.js').then(() => this.#show(element, configure()));
    }
    return noChange;
  }

  #show(canvas, config) {
    const { Chart } = globalThis;
    Object.assign(Chart.defaults, { color: tone('quiet'), borderColor: tone('line'), animation: false, maintainAspectRatio: false });
    Object.values(Chart.instances).filter(old => !old.canvas.isConnected).forEach(old => old.destroy());
    const chart = Chart.getChart(canvas);
    if (chart) {
      Object.assign(chart, { data: config.data, options: config.options }).update();
    } else {
      new Chart(canvas, config);
    }
  }
});

/** It is drawn again only when the data is another object. */
export const chart = (label, data, configure) =>
  html`<div class="chart"><canvas role="img" aria-label=${label} ${draw(data, configure)}></canvas></div>`;
