// Small numerical tools.

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

export function mix(from, to, share) {
  return from + (to - from) * share;
}

/** From 0 to 1 as `share` goes from 0 to 1, with a slow start and end. */
export function smoothStep(share) {
  const t = clamp(share, 0, 1);
  return t * t * (3 - 2 * t);
}

/** The greatest of 1, 2, 5, 10, 20 and so on that is at most `value`, or else 1. */
export function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return power * ([5, 2].find((digit) => digit * power <= value) ?? 1);
}

/** Where a rising function takes the value `target`, or else the nearer of `low` and `high`. */
export function solve(rising, target, low, high) {
  for (let i = 0; i < 50; i++) {
    const middle = (low + high) / 2;
    if (rising(middle) < target) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}

/** The `count`-th least of many values, or the greatest if they are fewer. */
export function kthLeast(values, count) {
  const least = values.slice(0, count).sort();
  const last = least.length - 1;
  for (let i = count; i < values.length; i++) {
    if (values[i] >= least[last]) continue;
    let place = last;
    for (; place > 0 && least[place - 1] > values[i]; place--) least[place] = least[place - 1];
    least[place] = values[i];
  }
  return least[last];
}
