// The lists of unfinished and ended jobs.
import { html, nothing } from './lib/lit-html.js';
import { repeat } from './lib/directives/repeat.js';
import { go, linkTo } from './address.js';
import { get } from './api.js';
import { queuesView, nodesView } from './cluster.js';
import { count, words } from './format.js';
import { figures, jobLink, legend, pill } from './parts.js';
import { Timeline } from './timeline.js';

/** More rows than this are for searching, not for reading. */
const MAX_JOBS = 200;
const MAX_ENDED = 50;
/** The list of nodes can be long, and changes slowly. */
const NODES_LIFE_MS = 6000;
/** Marks a filter on ended jobs, since both lists have late ones. */
const ENDED = 'ended_';

let nodes = { at: -Infinity };

async function load({ verdict, search }) {
  const ofEnded = verdict.startsWith(ENDED);
  if (performance.now() - nodes.at > NODES_LIFE_MS) nodes = { at: performance.now(), list: nodes.list, fresh: get('nodes') };
  const [jobs, ended, { queues }, latestNodes] = await Promise.all([
    get('jobs', { search, limit: ofEnded ? 0 : MAX_JOBS, verdict: ofEnded ? '' : verdict }),
    get('jobs', { search, state: 'finished', limit: verdict && !ofEnded ? 0 : MAX_ENDED, verdict: ofEnded ? verdict.slice(ENDED.length) : '' }),
    get('queues'),
    nodes.fresh.catch(() => ({ nodes: nodes.list ?? [] })),
  ]);
  nodes.list = latestNodes.nodes;
  return { ...jobs, ended, queues, nodes: nodes.list };
}

function filters(verdicts, prefix, view) {
  return Object.entries(verdicts).map(([verdict, number]) => {
    const chosen = view.verdict === prefix + verdict;
    return html`<a class="pill ${verdict}" aria-current=${chosen} href=${linkTo({ verdict: chosen ? '' : prefix + verdict })}
      >${number.toLocaleString('en')} ${words(verdict)}</a>`;
  });
}

/** While the keyboard is in a list its rows keep their places, since a row that moves loses the focus. */
function inSteadyOrder(jobs) {
  const shown = [...document.activeElement?.closest('.rows')?.children ?? []].map(row => row.dataset.id);
  const place = job => shown.includes(job.id) ? shown.indexOf(job.id) : shown.length;
  return jobs.toSorted((one, other) => place(one) - place(other));
}

function row(job, view, details) {
  const open = event => {
    if (!event.target.closest('a') && getSelection().isCollapsed) go({ job: job.id });
  };
  return html`<div class="row ${job.verdict}" data-id=${job.id} aria-current=${job.id === view.job} @click=${open}>
    <div>
      <b class="name">${jobLink(job.id, job.name || job.id)}</b>
      <div class="quiet">${job.kind === 'pipeline' ? 'pipeline run' : job.id.replace(/.*_/, '#')} · ${job.user} · ${job.queue}</div>
    </div>
    <div>${pill(job.verdict)}</div>
    ${details}
  </div>`;
}

export function endedRows(jobs, view, now) {
  return html`<div class="rows">${repeat(jobs, job => job.kind + job.id, job => row(job, view, html`
    <div class="figures">${figures({ deadline: job.missedDeadline ?? job.deadline, finish: job.finished, isReal: true }, now)}</div>
    <div class="note">${job.why.text ?? nothing}</div>`))}</div>`;
}

function unfinishedRows(jobs, view, now) {
  const timeline = new Timeline(jobs, now);
  return html`
    ${legend({ queued: 'waiting to start', ran: 'ran', ahead: 'predicted', range: '80% range', due: 'deadline' })}
    <div class="row head"><span>Job</span><span>Verdict</span><span>≈ is predicted</span>${timeline.axis()}</div>
    <div class="rows">${repeat(inSteadyOrder(jobs), job => job.id, job => row(job, view, html`
      <div class="figures">${figures({ deadline: job.deadline, finish: job.prediction?.finish }, now)}</div>
      <div>${timeline.track(job)}<div class="note quiet">${job.wait ? `Waiting: ${job.wait.text}` : nothing}</div></div>`))}</div>`;
}

function shownOf({ jobs, total }, none) {
  if (total === 0) return none;
  return total > jobs.length ? `${jobs.length} of ${count(total, 'job')} shown. Search or filter to find the others.` : count(total, 'job');
}

function render(data, view, now) {
  return html`<div class="split">
    <div class="stack">
      <section id="jobs">
        <h2>Unfinished ${filters(data.verdicts, '', view)}</h2>
        ${data.jobs.length > 0 ? unfinishedRows(data.jobs, view, now) : nothing}
        <p class="quiet">${shownOf(data, 'No unfinished job matches.')}</p>
      </section>
      <section id="ended">
        <h2>Ended lately ${filters(data.ended.verdicts, ENDED, view)}</h2>
        ${endedRows(inSteadyOrder(data.ended.jobs), view, now)}
        <p class="quiet">${shownOf(data.ended, 'None since this ResourceManager took over.')}
          <a href=${linkTo({ tab: 'record' })}>Earlier days</a></p>
      </section>
    </div>
    <div class="stack">${nodesView(data.nodes)}${queuesView(data.queues)}</div>
  </div>`;
}

export default { title: 'Jobs', load, render };
