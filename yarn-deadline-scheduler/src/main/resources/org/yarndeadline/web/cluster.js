// Queues and nodes.
import { html, nothing } from './lib/lit-html.js';
import { count, gigabytes, percent, sum } from './format.js';
import { mark } from './parts.js';

const MAX_QUEUES = 100;
const MAX_TILES = 48;
const MAX_NAMED_NODES = 100;

function queueView(queue, widestMb) {
  const idle = queue.usedMb + queue.pendingMb === 0;
  return html`<div class="queue">
    <b>${queue.path}${queue.partition && ` [${queue.partition}]`}</b>
    <span class="quiet">${idle ? 'idle' : `uses ${gigabytes(queue.usedMb)} GB, asks for ${gigabytes(queue.pendingMb)} more`}</span>
    <span class="track" aria-hidden="true">
      ${mark('maximum', 0, queue.maximumMb / widestMb)}
      ${mark('asked', queue.usedMb / widestMb, (queue.usedMb + queue.pendingMb) / widestMb)}
      ${mark('used', 0, queue.usedMb / widestMb)}
      ${mark('guarantee', queue.guaranteeMb / widestMb)}
    </span>
    <span class="quiet">${gigabytes(queue.guaranteeMb)} guaranteed, ${gigabytes(queue.maximumMb)} at most, policy ${queue.policy}</span>
  </div>`;
}

export function queuesView(queues) {
  const widestMb = Math.max(1, ...queues.map(queue => Math.max(queue.maximumMb, queue.usedMb)));
  const isBusy = queue => Number(queue.usedMb + queue.pendingMb > 0);
  const shown = queues.toSorted((a, b) => isBusy(b) - isBusy(a) || b.guaranteeMb - a.guaranteeMb).slice(0, MAX_QUEUES);
  return html`<section id="queues">
    <h2>Queues</h2>
    ${shown.map(queue => queueView(queue, widestMb))}
    ${queues.length > shown.length ? html`<p class="quiet">and ${count(queues.length - shown.length, 'smaller queue')}</p>` : nothing}
  </section>`;
}

function named(nodes, kind, text) {
  const rest = nodes.length - MAX_NAMED_NODES;
  return nodes.length === 0 ? nothing : html`<p class=${kind}><b>${text} ${count(nodes.length, 'node')}:</b>
    ${nodes.slice(0, MAX_NAMED_NODES).map(node => node.id).join(', ')}${rest > 0 ? ` and ${rest} more` : ''}</p>`;
}

function speedView([speed, members]) {
  // Of a large class, an even sample shows the same spread.
  const stride = Math.ceil(members.length / MAX_TILES);
  const fill = node => node.usedMb / node.totalMb;
  const tiles = members.toSorted((a, b) => fill(b) - fill(a)).filter((node, index) => index % stride === 0);
  return html`<div class="speed">
    <b>${speed.toFixed(2)}× speed</b>
    <span class="quiet">${count(members.length, 'node')}, ${Math.round(100 * sum(members, 'usedMb') / Math.max(1, sum(members, 'totalMb')))}% full</span>
    <div class="tiles" aria-hidden="true">${tiles.map(node => html`<i class="tile" .style=${`--used: ${percent(fill(node))}`}></i>`)}</div>
  </div>`;
}

export function nodesView(nodes) {
  return html`<section id="nodes">
    <h2>Nodes</h2>
    ${named(nodes.filter(node => node.trouble > 0), 'failing', 'Containers keep failing on')}
    ${named(nodes.filter(node => node.outsideLoad > 0), 'quiet', 'Load from outside YARN on')}
    ${[...Map.groupBy(nodes, node => node.speed)].toSorted(([a], [b]) => b - a).map(speedView)}
    ${nodes.length === 0 ? html`<p class="quiet">The cluster has no nodes.</p>` : nothing}
  </section>`;
}
