// The frame of the page, and its refreshing.
import { html, nothing, render } from './lib/lit-html.js';
import { live } from './lib/directives/live.js';
import { currentView, go, linkTo, replace } from './address.js';
import { get, Refusal, SLOW_TIMEOUT_MS } from './api.js';
import { Now, span } from './format.js';
import { jobPanel } from './job.js';
import jobs from './jobs.js';
import pipelines from './pipelines.js';
import plan from './plan.js';
import record from './record.js';

const REFRESH_MS = 2000;
const TYPING_PAUSE_MS = 150;
const TABS = new Map([['', jobs], ['pipelines', pipelines], ['plan', plan], ['record', record]]);

const state = { shown: null, job: null, trouble: '', turn: 0, timer: 0, pointerDown: false, opensJob: true };

const tabOf = view => TABS.get(view.tab) ?? jobs;

function notice(now) {
  const { data } = state.shown ?? {};
  const age = data ? `This view is stale: its figures are ${span(now.ms - Date.parse(data.at))} old. ` : '';
  const cause = state.trouble || (data?.stale ? 'The scheduler is not finishing its rounds.' : '');
  return html`<p id="trouble" role="alert" ?hidden=${!cause}>${age}${cause}</p>`;
}

function header(view, now) {
  const { data } = state.shown ?? {};
  return html`<header>
    <h1>Deadlines</h1>
    <nav>${[...TABS].map(([name, tab]) =>
      html`<a href=${linkTo({ tab: name, job: '' })} aria-current=${tab === tabOf(view)}>${tab.title}</a>`)}</nav>
    <input id="search" type="search" placeholder="Name, user, queue, tag or id" aria-label="Search"
      .value=${live(view.search)} @input=${event => replace({ search: event.target.value })}>
    <span class="quiet">${data ? `As of ${now.clock(data.at)} ${now.zone}` : ''}</span>
    <a href="cluster">ResourceManager</a>
    ${notice(now)}
  </header>`;
}

function remarks({ mode, viewer }) {
  return html`
    ${mode === 'watch' ? html`<p class="remark" id="mode">Watch mode: CapacityScheduler makes every decision.</p>` : nothing}
    ${viewer.seesAll ? nothing : html`<p class="remark" id="viewer">This is the view of <b>${viewer.name}</b>.
      Jobs that this user may not view are hidden.</p>`}`;
}

function paint() {
  const view = currentView();
  const { tab, data, atMs } = state.shown ?? {};
  const now = data && new Now(data.now, performance.now() - atMs);
  render(html`
    ${header(view, now)}
    ${data && view.job && state.job ? jobPanel(state.job, data.viewer, now, refresh) : nothing}
    <main>${data ? [remarks(data), tab.render(data, view, now)] : nothing}</main>`, document.body);
  const panel = document.getElementById('job');
  if (panel && state.opensJob) {
    state.opensJob = false;
    panel.focus({ preventScroll: true });
  }
}

/** Nothing changes under a click, or under text that is being selected. A warning still shows. */
function paintUnlessHeld() {
  const selecting = !getSelection().isCollapsed && document.activeElement?.tagName !== 'INPUT';
  const warned = document.getElementById('trouble')?.hidden === false;
  if (!(state.pointerDown || selecting) || warned !== Boolean(state.trouble || state.shown?.data.stale)) paint();
}

function loadJob(id) {
  return id && get(`jobs/${encodeURIComponent(id.replaceAll('/', ' '))}`, {}, SLOW_TIMEOUT_MS).catch(error => ({ error: error.message }));
}

async function refresh({ navigated = false } = {}) {
  clearTimeout(state.timer);
  const turn = ++state.turn;
  const view = currentView();
  const tab = tabOf(view);
  // An ended job never changes, and looking for one in the record is costly.
  const settled = !navigated && (state.job?.finished || state.job?.error) && !state.trouble;
  let changes;
  try {
    const [data, job] = await Promise.all([tab.load(view), settled ? state.job : loadJob(view.job)]);
    changes = { shown: { tab, data, atMs: performance.now() }, job, trouble: '' };
  } catch (error) {
    changes = { trouble: error instanceof Refusal ? error.message : `The ResourceManager does not answer: ${error.message}.` };
  }
  if (turn !== state.turn) return;
  Object.assign(state, changes);
  (navigated ? paint : paintUnlessHeld)();
  if (!document.hidden) state.timer = setTimeout(refresh, state.trouble ? REFRESH_MS : tab.refreshMs ?? REFRESH_MS);
}

addEventListener('hashchange', ({ oldURL }) => {
  const before = new URLSearchParams(new URL(oldURL).hash.slice(1)).get('job') ?? '';
  const { job } = currentView();
  if (job !== before) Object.assign(state, { job: null, opensJob: true });
  paint();
  if (before && !job) document.querySelector(`[data-id="${CSS.escape(before)}"] a`)?.focus({ preventScroll: true });
  clearTimeout(state.timer);
  state.turn++;
  state.timer = setTimeout(() => refresh({ navigated: true }), document.activeElement?.id === 'search' ? TYPING_PAUSE_MS : 0);
});
addEventListener('keydown', ({ key }) => key === 'Escape' && currentView().job && go({ job: '' }));
addEventListener('pointerdown', () => { state.pointerDown = true; });
['pointerup', 'pointercancel', 'blur'].forEach(type => addEventListener(type, () => { state.pointerDown = false; }));
document.addEventListener('visibilitychange', () => document.hidden || refresh());
paint();
refresh({ navigated: true });
