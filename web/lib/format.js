// Numbers, times and colours as the page shows them.

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}\u00a0%`;

/** @param {number} value @param {number} digits */
export const number = (value, digits = 0) =>
  value.toLocaleString(undefined, { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return `${number(seconds, seconds < 10 && seconds % 1 ? 1 : 0)}\u00a0s`;
  return seconds < 5400
    ? `${number(seconds / 60)}\u00a0min`
    : `${number(seconds / 3600, seconds % 3600 ? 1 : 0)}\u00a0h`;
}

/** With the date, unless it is today. @param {number} time seconds since 1970 */
export function clock(time, withSeconds = true) {
  const date = new Date(time * 1000);
  const day = date.toDateString() === new Date().toDateString() ? "" : `${dayOf(time)}, `;
  return day + date.toLocaleTimeString(undefined, { timeStyle: withSeconds ? "medium" : "short" });
}

/** @param {number} time */
export const dayOf = (time) => new Date(time * 1000).toLocaleDateString(undefined, { month: "short", day: "numeric" });

/** The service's reasons start in lower case. @param {unknown} reason */
export function sentence(reason) {
  const text = reason instanceof Error ? reason.message : String(reason);
  return text.replace(/^[a-z]+\b(?!:\/)/, (word) => word[0].toUpperCase() + word.slice(1)).replace(/[^.?…]$/, "$&.");
}

export const COLOURS = 9;

/** @param {number} index or -1 for grey */
export const colour = (index) => (index < 0 ? "var(--faint)" : `var(--series-${index % COLOURS})`);
