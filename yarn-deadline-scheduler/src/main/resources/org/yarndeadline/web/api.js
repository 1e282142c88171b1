// Calls to /deadline/v1.

/** A ResourceManager that takes longer is suspended or overloaded. */
const TIMEOUT_MS = 5000;
/** Reading the record can take that long. */
export const SLOW_TIMEOUT_MS = 60000;

/** The ResourceManager has answered, and said no. */
export class Refusal extends Error {}

async function call(path, parameters, { timeout = TIMEOUT_MS, ...options } = {}) {
  // Without Kerberos, the page's own address may name the user.
  const query = new URLSearchParams([...new URLSearchParams(location.search), ...Object.entries(parameters)]);
  const response = await fetch(`deadline/v1/${path}?${query}`,
    { ...options, redirect: 'manual', signal: AbortSignal.timeout(timeout) });
  if (response.type === 'opaqueredirect') {
    // It has gone to standby, and sends the page to the active one.
    location.reload();
  }
  const answer = await response.json().catch(() => {
    throw new Error(response.ok ? 'it is on standby' : `HTTP ${response.status}`);
  });
  if (answer.error) throw new Refusal(answer.error);
  return answer;
}

export function get(path, parameters = {}, timeout = undefined) {
  return call(path, parameters, { timeout });
}

export function setDeadline(id, deadline, viewer) {
  return call(`jobs/${id}/deadline`, {}, {
    method: 'PUT',
    headers: { 'Content-Type': 'application/json', [viewer.csrfHeader]: 'page' },
    body: JSON.stringify({ deadline }),
  });
}
