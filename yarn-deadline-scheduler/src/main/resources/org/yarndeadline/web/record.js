// Met and missed deadlines over the last days.
import { html, nothing } from './lib/lit-html.js';
import { linkTo } from './address.js';
import { get, SLOW_TIMEOUT_MS } from './api.js';
import { chart, tone } from './charts.js';
import { count, span, words } from './format.js';
import { endedRows } from './jobs.js';

const PERIODS = ['1', '7', '30', '90'];
const USUAL_DAYS = '7';
const MAX_ROWS = 15;
/** Reading the record costs the ResourceManager far more than any other view. */
const REFRESH_MS = 60000;

function configure(days) {
  const bars = (field, colour) => ({ label: field, data: days.map(day => day[field]), backgroundColor: tone(colour), maxBarThickness: 60 });
  return {
    type: 'bar',
    data: { labels: days.map(day => day.name), datasets: [bars('late', 'bad'), bars('failed', 'lost'), bars('met', 'good')] },
    options: { scales: { x: { stacked: true }, y: { stacked: true, ticks: { precision: 0 } } } },
  };
}

function table(title, groups, nameOf = name => name) {
  const rows = groups.filter(group => group.met + group.late + group.failed > 0).slice(0, MAX_ROWS);
  return rows.length === 0 ? nothing : html`<section><table>
    <tr><th>${title}</th><th>Met</th><th>Late</th><th>Failed</th><th>Lateness</th></tr>
    ${rows.map(group => html`<tr><td>${nameOf(group.name)}</td><td>${group.met}</td><td>${group.late}</td>
      <td>${group.failed}</td><td>${span(group.latenessMs)}</td></tr>`)}
  </table></section>`;
}

function render(record, view, now) {
  const days = view.days || USUAL_DAYS;
  const { met, late, failed, preemptionWouldHaveSaved: savable } = record.jobs;
  return html`<div class="stack" id="record">
    <section>
      <h2>The last ${PERIODS.map(period => html`<a class="pill" aria-current=${period === days} href=${linkTo({ days: period })}>${count(Number(period), 'day')}</a>`)}</h2>
      <p>${count(met, 'job')} met a deadline, ${late} ended late and ${failed} failed.
        ${savable > 0 ? `Preemption would probably have saved ${savable}.` : ''}
        <a href="deadline/v1/outcomes?${new URLSearchParams({ from: `${days}d`, search: view.search, format: 'csv' })}" download="outcomes.csv">CSV</a></p>
      ${chart('Jobs that met and missed a deadline each day', record, () => configure(record.byDay))}
    </section>
    <div class="tables">
      ${table('Cause', record.byCause, words)}${table('Pipeline', record.byPipeline)}${table('Queue', record.byQueue)}${table('User', record.byUser)}
    </div>
    <section><h2>Latest misses</h2>${endedRows(record.outcomes, view, now)}</section>
  </div>`;
}

const load = view => get('outcomes', { from: `${view.days || USUAL_DAYS}d`, search: view.search }, SLOW_TIMEOUT_MS);

export default { title: 'Record', load, render, refreshMs: REFRESH_MS };
