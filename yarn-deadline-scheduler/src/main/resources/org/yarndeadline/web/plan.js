// Each queue's room over the coming hours, and what is kept for whom.
import { html, nothing } from './lib/lit-html.js';
import { get } from './api.js';
import { chart, hue } from './charts.js';
import { gigabytes } from './format.js';
import { predicted } from './parts.js';

const MAX_QUEUES = 12;
const MAX_EXPECTED = 50;

const peak = values => Math.max(0, ...values);

/** The largest queues, and all the others as one. */
function largest(queues) {
  const sorted = queues.toSorted((a, b) => peak(b.plannedMb) + peak(b.keptMb) - peak(a.plannedMb) - peak(a.keptMb));
  const rest = sorted.splice(MAX_QUEUES);
  const total = field => rest[0][field].map((unused, step) => rest.reduce((mb, queue) => mb + queue[field][step], 0));
  return rest.length === 0 ? sorted : [...sorted, { path: 'other queues', plannedMb: total('plannedMb'), keptMb: total('keptMb') }];
}

function configure({ steps, queues, totalMb }, now) {
  const points = values => values.map((mb, step) => ({ x: Date.parse(steps[step]), y: mb / 1024 }));
  const shown = largest(queues);
  const planned = shown.map((queue, index) => ({
    label: queue.path, data: points(queue.plannedMb), stack: 'planned', fill: index === 0 ? 'origin' : '-1',
    borderColor: hue(index), backgroundColor: hue(index, 0.35), borderWidth: 1,
  }));
  const kept = shown.flatMap((queue, index) => peak(queue.keptMb) === 0 ? [] : [{
    label: `kept for ${queue.path}`, data: points(queue.keptMb), stack: queue.path,
    borderColor: hue(index), backgroundColor: 'transparent', borderDash: [6, 4], borderWidth: 2,
  }]);
  return {
    type: 'line',
    data: { datasets: [...planned, ...kept] },
    options: {
      elements: { point: { radius: 0 }, line: { stepped: true } },
      interaction: { mode: 'index', intersect: false },
      plugins: { tooltip: { callbacks: { title: ([item]) => now.hourAndMinute(item.parsed.x) } } },
      scales: {
        x: { type: 'linear', bounds: 'data', ticks: { callback: ms => now.hourAndMinute(ms), maxTicksLimit: 10 } },
        y: { stacked: true, min: 0, suggestedMax: totalMb / 1024, title: { display: true, text: 'GB' } },
      },
    },
  };
}

function keptView({ queues, work }, now) {
  const keeping = queues.filter(queue => peak(queue.keptMb) > 0);
  const expected = work.filter(one => one.expected && one.start).slice(0, MAX_EXPECTED);
  return html`<h3>Kept from long-lived containers</h3>
    ${keeping.map(queue => html`<p>${gigabytes(queue.keptMb[0])} GB now, and up to ${gigabytes(peak(queue.keptMb))},
      for deadline work in <b>${queue.path}</b>.</p>`)}
    ${keeping.length === 0 ? html`<p class="quiet">Nothing is kept.</p>` : nothing}
    ${expected.length === 0 ? nothing : html`<table>
      <tr><th>Expected</th><th>User</th><th>Queue</th><th>Start</th><th>Due</th></tr>
      ${expected.map(one => html`<tr><td>${one.expected}</td><td>${one.user}</td><td>${one.queue}</td>
        <td>${predicted(now.clock(one.start))}</td><td>${one.due ? now.clock(one.due) : ''}</td></tr>`)}
    </table>`}`;
}

function render({ partitions }, view, now) {
  return html`<div class="stack">${partitions.map(plan => html`<section class="plan">
    <h2>Planned room${plan.partition && ` in partition ${plan.partition}`} <span class="quiet">of ${gigabytes(plan.totalMb)} GB</span></h2>
    ${chart('Planned room of each queue over time', plan, () => configure(plan, now))}
    ${keptView(plan, now)}
  </section>`)}</div>`;
}

export default { title: 'Plan', load: () => get('plan'), render };
