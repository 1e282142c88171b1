// Numbers and times as people read them.

export const words = code => code.replaceAll('_', ' ');
export const count = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
export const gigabytes = mb => (mb / 1024).toLocaleString('en', { maximumFractionDigits: 1 });
export const percent = share => `${(100 * Math.max(0, Math.min(1, share))).toFixed(1)}%`;
export const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

export function span(ms) {
  const seconds = Math.round(Math.abs(ms) / 1000);
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([one]) => seconds >= 2 * one) ?? [1, 's'];
  return `${Math.round(seconds / size)} ${unit}`;
}

/** The scheduler's present time and zone, which need not be the browser's. */
export class Now {
  constructor(instant, elapsedMs = 0) {
    this.ms = Date.parse(instant) + elapsedMs;
    this.day = instant.slice(0, 10);
    this.zone = `UTC${instant.slice(19).replace('Z', '')}`;
    this.offsetMs = Date.parse(`${instant.slice(0, 19)}Z`) - Date.parse(instant);
  }

  /** With the date only if it is not today's. */
  clock(instant) {
    return instant.slice(instant.startsWith(this.day) ? 11 : 0, 19).replace('T', ' ');
  }

  hourAndMinute(ms) {
    return new Date(ms + this.offsetMs).toISOString().slice(11, 16);
  }

  when(instant) {
    const ms = Date.parse(instant) - this.ms;
    return `${this.clock(instant)} (${ms < 0 ? `${span(ms)} ago` : `in ${span(ms)}`})`;
  }
}
