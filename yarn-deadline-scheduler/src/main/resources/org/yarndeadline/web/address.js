// The view lives in the address, so that links, reloading and going back all work.

/** @returns {{tab: string, job: string, verdict: string, search: string, days: string}} */
export function currentView() {
  const hash = location.hash.slice(1);
  const parts = new URLSearchParams(hash.includes('=') ? hash : { job: hash });
  return { tab: '', job: '', verdict: '', search: '', days: '', ...Object.fromEntries(parts) };
}

/** The address of the present view with some parts changed. */
export function linkTo(changes) {
  const parts = Object.entries({ ...currentView(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts)}`;
}

export function go(changes) {
  location.hash = linkTo(changes);
}

/** For typing, where each letter should not be a step to go back through. */
export function replace(changes) {
  location.replace(linkTo(changes));
}
