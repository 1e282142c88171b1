// The time axis that all rows of jobs share.
import { html, nothing } from './lib/lit-html.js';
import { percent, span } from './format.js';
import { dueMark, mark } from './parts.js';

/** It fits this share of the jobs, so that one far-off deadline cannot squash it. */
const FITTED = 0.8;
/** Room beyond the last fitted mark, so that it does not sit on the edge. */
const MARGIN = 1.15;
/** With only brief jobs, it still shows this much future, and this share of it as past. */
const MIN_AHEAD_MS = 60000;
const MIN_BEHIND = 1 / 6;
const MAX_TICKS = 5;
const STEPS_S = [10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800];

export class Timeline {
  constructor(jobs, now) {
    const fitted = values => values.toSorted((a, b) => a - b)[Math.floor(FITTED * values.length)] ?? 0;
    const end = job => Math.max(Date.parse(job.prediction?.finish) || 0, Date.parse(job.deadline) || 0);
    const past = fitted(jobs.map(job => now.ms - Date.parse(job.submitted)));
    this.now = now;
    this.ahead = Math.max(MIN_AHEAD_MS, MARGIN * fitted(jobs.map(job => end(job) - now.ms)));
    this.behind = Math.max(MIN_BEHIND * this.ahead, Math.min(this.ahead, MARGIN * past));
  }

  #share(fromNowMs) {
    return (fromNowMs + this.behind) / (this.behind + this.ahead);
  }

  #at(instant) {
    return this.#share(Date.parse(instant) - this.now.ms);
  }

  axis() {
    const whole = this.behind + this.ahead;
    const step = 1000 * STEPS_S.find(seconds => whole / seconds / 1000 <= MAX_TICKS) || whole / MAX_TICKS;
    const ticks = [];
    for (let ms = -Math.floor(this.behind / step) * step; ms <= this.ahead; ms += step) {
      const label = Math.abs(ms) < 1 ? 'now' : `${ms < 0 ? '−' : '+'}${span(ms)}`;
      ticks.push(html`<span .style=${`left: ${percent(this.#share(ms))}`}>${label}</span>`);
    }
    return html`<span class="track axis">${ticks}</span>`;
  }

  track({ submitted, started, deadline, prediction }) {
    const now = this.#share(0);
    const start = (started ?? prediction) ? this.#at(started ?? prediction.start) : now;
    return html`<span class="track" aria-hidden="true">
      ${mark('queued', this.#at(submitted), start)}
      ${started ? mark('ran', start, now) : nothing}
      ${prediction ? mark('ahead', Math.max(now, start), this.#at(prediction.finish)) : nothing}
      ${prediction ? mark('range', this.#at(prediction.earliest), this.#at(prediction.latest)) : nothing}
      ${mark('now', now)}
      ${deadline ? dueMark(this.#at(deadline)) : nothing}
    </span>`;
  }
}
