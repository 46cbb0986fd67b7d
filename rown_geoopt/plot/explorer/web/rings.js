// The rim, and the rings that show the scale.

const ROUND = [1, 2, 3, 4, 5];
const LEAST_GAP = 0.11; // of the disk's radius before zooming

/** Round distances from the middle whose rings are in sight and well apart. */
export function ringsOf(view) {
  if (!view.layout.hasDepth) return [];
  const { lens, radius } = view;
  const gap = Math.max(26, (LEAST_GAP * radius) / view.zoom);
  const rim = view.plane.bend ? radius - gap / 3 : Infinity;
  const limit = Math.min(rim, Math.hypot(view.width, view.height) / 2);
  const lowest = Math.floor(Math.log10(view.distanceAt(gap)));
  const rings = [];
  for (let power = lowest; power < lowest + 8; power++) {
    for (const digit of ROUND) {
      const distance = Number(`${digit}e${power}`);
      const pixels = radius * lens.drawn(distance);
      if (pixels > (rings.at(-1)?.pixels ?? 0) + gap && pixels < limit) {
        rings.push({ distance, pixels });
      }
    }
  }
  return rings;
}

export function drawRings(context, view, rings) {
  for (const { pixels } of rings) circle(context, view, pixels, "#1c243022");
  const isRimInSight = view.plane.bend && view.radius < Math.hypot(view.width, view.height) / 2;
  if (isRimInSight) circle(context, view, view.radius, "#8a919c");
}

function circle(context, { middle }, radius, color) {
  context.lineWidth = 1;
  context.strokeStyle = color;
  context.beginPath();
  context.arc(middle.x, middle.y, radius, 0, 2 * Math.PI);
  context.stroke();
}
