// Small pieces that several views share. lit-html makes every value text, never markup.
import { html, nothing } from './lib/lit-html.js';
import { linkTo } from './address.js';
import { percent, span, words } from './format.js';

export const pill = verdict => html`<span class="pill ${verdict}">${words(verdict)}</span>`;

export const predicted = text => html`<em class="predicted" title="Predicted">≈ ${text}</em>`;

export const jobLink = (id, text = id) => html`<a href=${linkTo({ job: id })}>${text}</a>`;

/** A mark on a track, at a share of its width or between two. */
export function mark(kind, from, to) {
  if (to === undefined) return html`<i class=${kind} .style=${`left: ${percent(from)}`}></i>`;
  const width = Math.min(1, to) - Math.max(0, from);
  return width < 0 ? nothing
    : html`<i class=${kind} .style=${`left: ${percent(from)}; width: ${percent(width)}`}></i>`;
}

export const dueMark = at => mark(at < 0 || at > 1 ? 'due beyond' : 'due', at);

export const legend = keys => html`<p class="legend quiet">${Object.entries(keys).map(([kind, text]) =>
  html`<span class="key"><i class=${kind}></i>${text}</span>`)}</p>`;

/** A deadline, a real or predicted finish, and the gap between them. */
export function figures({ deadline, finish, isReal }, now) {
  const gapMs = Date.parse(finish) - Date.parse(deadline);
  const gap = gapMs > 0 ? `${span(gapMs)} late` : `${span(gapMs)} to spare`;
  const shown = isReal ? text => text : predicted;
  return html`
    ${deadline ? html`<span>Due ${now.clock(deadline)}</span>` : nothing}
    ${finish ? html`<span>${isReal ? 'Ended' : 'Ends'} ${shown(now.clock(finish))}</span>` : html`<span>No end in sight</span>`}
    ${deadline && finish ? html`<b class=${gapMs > 0 ? 'miss' : 'spare'}>${shown(gap)}</b>` : nothing}`;
}
