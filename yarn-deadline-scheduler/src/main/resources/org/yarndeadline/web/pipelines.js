// Each run of a pipeline, as its stages along a time line.
import { html, nothing } from './lib/lit-html.js';
import { repeat } from './lib/directives/repeat.js';
import { get } from './api.js';
import { count } from './format.js';
import { dueMark, figures, jobLink, legend, mark, pill } from './parts.js';

const MAX_RUNS = 100;
/** Keeps the last mark off the edge. */
const MARGIN = 1.05;

function stageView(stage, run, at, now) {
  const ended = stage.status === 'succeeded' || stage.status === 'failed';
  const [start, finish, present] = [at(Date.parse(stage.start)), at(Date.parse(stage.finish)), at(now.ms)];
  return html`<div class="stage">
    <span>${stage.application ? jobLink(stage.application, stage.name) : stage.name}
      <span class="quiet">${stage.status}${stage.name === run.waitsOn ? ', the run waits on it' : ''}</span></span>
    <span class="track" aria-hidden="true">
      ${stage.application ? mark('ran', start, ended ? finish : present) : nothing}
      ${!ended && stage.finish ? mark('ahead', Math.max(start, present), finish) : nothing}
      ${run.state === 'finished' ? nothing : mark('now', present)}
      ${run.deadline ? dueMark(at(Date.parse(run.deadline))) : nothing}
    </span>
  </div>`;
}

function runView(run, now) {
  const isReal = run.state === 'finished';
  const startMs = Math.min(Date.parse(run.started), isReal ? Infinity : now.ms);
  const endMs = Math.max(startMs + 1, Date.parse(run.deadline) || 0, Date.parse(run.finish) || 0, isReal ? 0 : now.ms);
  const at = ms => (ms - startMs) / (MARGIN * (endMs - startMs));
  return html`<section class="run ${run.verdict}">
    <h2>${run.name} ${pill(run.verdict)}
      <span class="quiet">${run.user} · ${run.run ? `run ${run.run} · ` : ''}${run.state === 'expected' ? 'expected' : 'began'} ${now.clock(run.started)}</span></h2>
    <p class="figures inline">${figures({ deadline: run.deadline, finish: run.finish, isReal }, now)}
      ${run.shapeKnown || isReal ? nothing : html`<span class="quiet">On its first run, so later stages are not known.</span>`}</p>
    ${run.stages.map(stage => stageView(stage, run, at, now))}
  </section>`;
}

function render({ pipelines }, view, now) {
  const wanted = view.search.toLowerCase().split(' ');
  const runs = pipelines.filter(run => wanted.every(word => `${run.name} ${run.user} ${run.run}`.toLowerCase().includes(word)));
  return html`<div class="stack">
    ${legend({ ran: 'ran', ahead: 'predicted', due: 'deadline' })}
    ${repeat(runs.slice(0, MAX_RUNS), run => `${run.user} ${run.name} ${run.run} ${run.state === 'expected' || run.started}`, run => runView(run, now))}
    <p class="quiet">${runs.length > MAX_RUNS ? `${MAX_RUNS} of ` : ''}${count(runs.length, 'run')}.
      A job joins a pipeline by the tag pipeline=NAME, or by a rule.</p>
  </div>`;
}

export default { title: 'Pipelines', load: () => get('pipelines'), render };
