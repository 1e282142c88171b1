// The panel for one job.
import { html, nothing } from './lib/lit-html.js';
import { keyed } from './lib/directives/keyed.js';
import { linkTo } from './address.js';
import { setDeadline } from './api.js';
import { count, gigabytes, span, words } from './format.js';
import { jobLink, pill, predicted } from './parts.js';

function factsOf(job, now) {
  const { prediction, order, unknownHosts, why, pipeline } = job;
  const list = items => items?.length > 0 && items.map(item => html`<div>${item}</div>`);
  return {
    Verdict: html`${pill(job.verdict ?? 'pending')} ${job.latenessMs > 0 ? `by ${span(job.latenessMs)}` : ''}`,
    Why: why?.text,
    User: job.user,
    Queue: job.queue,
    Deadline: job.deadline && `${now.when(job.deadline)}, ${job.deadlineSource === 'rule' ? `rule ${job.rule}` : words(job.deadlineSource ?? '')}`,
    Missed: job.missedDeadline && `${now.clock(job.missedDeadline)}, before the deadline was changed`,
    Submitted: now.when(job.submitted),
    Start: job.started ? now.when(job.started) : prediction && predicted(now.when(prediction.start)),
    Finish: job.finished ? `${now.when(job.finished)}, ${job.finalStatus}` : prediction && predicted(now.when(prediction.finish)),
    '80% range': prediction && predicted(`${now.clock(prediction.earliest)} to ${now.clock(prediction.latest)}`),
    'Based on': prediction?.text,
    Pipeline: pipeline ? html`<a href=${linkTo({ tab: 'pipelines', job: '' })}>${pipeline.name}</a>, ${words(pipeline.verdict)}` : job.pipelineName,
    Waiting: job.wait?.text,
    Waited: list(why?.waits.map(wait => `${words(wait.reason)}: ${span(wait.ms)}`)),
    'In its way': job.wait?.inTheWay ? jobLink(job.wait.inTheWay)
      : list(why?.holders.map(holder => html`${jobLink(holder.application)} in ${holder.queue}`)),
    Place: order && `${order.place} of ${order.of}: ${order.text}`,
    Holds: order && `${gigabytes(job.usedMb)} GB, and asks for ${count(job.pendingContainers, 'container')}`,
    Hosts: unknownHosts && `${count(unknownHosts.tasks, 'task')} named only hosts with no NodeManager, such as ${unknownHosts.example}`,
    Tags: [job.tags.join(', '), ...job.tagNotes].join(' ').trim(),
  };
}

function deadlineForm(job, viewer, refresh) {
  const submit = async event => {
    event.preventDefault();
    const { deadline, result } = event.target.elements;
    try {
      const changed = await setDeadline(job.id, event.submitter?.value || deadline.value, viewer);
      result.value = changed.deadline ? `Now due at ${changed.deadline}.` : 'It now has no deadline.';
      refresh();
    } catch (error) {
      result.value = error.message;
    }
  };
  return html`<form @submit=${submit}>
    <label>New deadline <input name="deadline" required placeholder="now+30m, 06:00" autocomplete="off"></label>
    <button>Set</button>
    <button value="none" formnovalidate>Clear</button>
    <output name="result"></output>
  </form>`;
}

/** Takes the job's JSON, or an object with the error that came in its place. */
export function jobPanel(job, viewer, now, refresh) {
  const facts = job.error ? { Error: job.error } : factsOf(job, now);
  return html`<aside id="job" tabindex="-1" aria-label="Job">
    <a class="close" href=${linkTo({ job: '' })} aria-label="Close">×</a>
    <h2>${job.name ?? 'Job'}</h2>
    ${job.id ? html`<a class="quiet" href="cluster/app/${job.id}">${job.id}</a>` : nothing}
    <dl>${Object.entries(facts).map(([term, value]) => value ? html`<dt>${term}</dt><dd>${value}</dd>` : nothing)}</dl>
    ${job.mayChange ? keyed(job.id, deadlineForm(job, viewer, refresh)) : nothing}
  </aside>`;
}
