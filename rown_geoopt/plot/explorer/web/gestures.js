// Mouse, touch and keyboard.

const SLOP = { mouse: 4, touch: 9 }; // pixels that a click may move
const REACH = { mouse: 10, touch: 22 }; // pixels by which it may miss
const DOUBLE_CLICK = 500; // milliseconds
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const KEY_STEP = 40; // pixels
export const ZOOM_STEP = 1.5;

/** One pointer drags or clicks, two pinch, and the wheel zooms. */
export function listenToPointers(stage, actions) {
  const { canvas } = stage;
  const down = new Map();
  let start = null; // of what may still be a click
  const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  const isRepeat = watchForRepeats();

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pixelOf(event));
    start = down.size === 1 ? pixelOf(event) : null;
    if (!start) stage.pilot.grab(pinchOf(down));
  });

  canvas.addEventListener("pointermove", (event) => {
    const pixel = pixelOf(event);
    if (!down.size) actions.hover(stage.pick(pixel, REACH.mouse));
    if (!down.has(event.pointerId)) return;
    if (start && Math.hypot(pixel.x - start.x, pixel.y - start.y) < SLOP[kindOf(event)]) return;
    if (start) stage.pilot.grab(start);
    start = null;
    const before = pinchOf(down);
    const after = pinchOf(down.set(event.pointerId, pixel));
    if (before.span && after.span) stage.pilot.magnify(after.span / before.span);
    stage.pilot.drag(after);
    stage.redraw();
  });

  const lift = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (down.size) stage.pilot.grab(pinchOf(down));
    else stage.pilot.release();
    if (start && event.type === "pointerup" && !isRepeat())
      actions.select(stage.pick(start, REACH[kindOf(event)]));
    start = null;
    stage.redraw();
  };
  canvas.addEventListener("pointerup", lift);
  canvas.addEventListener("pointercancel", lift);
  canvas.addEventListener("pointerleave", () => actions.hover(null));

  const turnWheel = (event) => {
    event.preventDefault();
    // A trackpad's pinch comes as small turns with the control key.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    const factor = Math.exp(-pixels / 400);
    if (down.size) stage.pilot.magnify(factor);
    else stage.pilot.zoomAt(pixelOf(event), factor);
    stage.redraw();
  };
  canvas.addEventListener("wheel", turnWheel, { passive: false });
}

function kindOf(event) {
  return event.pointerType === "mouse" ? "mouse" : "touch";
}

/**
 * The first half of a double click moves the picture or replaces a list, so the second would land
 * on something else. The function that this gives says whether a pointer's last lift was one.
 */
function watchForRepeats() {
  let [last, first, count, isRepeat] = [null, null, 0, false];
  const notice = (event) => {
    const gap = last ? Math.hypot(event.x - last.x, event.y - last.y) : Infinity;
    const isQuick = gap < REACH[kindOf(event)] && event.timeStamp - last.timeStamp < DOUBLE_CLICK;
    isRepeat = isQuick || (kindOf(event) === "mouse" && count > 1); // taps are counted too late
    last = event;
  };
  const spare = (event) => {
    count = event.detail;
    if (count < 2) first = event.target;
    else if (first && !(first.isConnected && first === event.target)) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  document.addEventListener("pointerup", notice, true);
  for (const type of ["mousedown", "click"]) document.addEventListener(type, spare, true);
  return () => isRepeat;
}

/** The middle of the first two pointers, and how far apart they are. */
function pinchOf(down) {
  const [a, b = a] = down.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
}

export function listenToKeys(stage, actions) {
  const commands = {
    "+": () => actions.zoom(ZOOM_STEP),
    "=": () => actions.zoom(ZOOM_STEP),
    "-": () => actions.zoom(1 / ZOOM_STEP),
    "/": actions.search,
    h: actions.home,
    home: actions.home,
    escape: actions.clear,
    enter: () => actions.select(stage.view.nearest(stage.view.middle, Infinity, stage.order)),
    ...actions.review,
  };
  for (const [key, [dx, dy]] of Object.entries(ARROWS)) {
    commands[key] = () => stage.pilot.step(KEY_STEP * dx, KEY_STEP * dy);
  }
  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const isTaken = event.target.matches(ownersOf(key));
    if (isTaken || !commands[key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    commands[key](event);
    stage.redraw();
  });
}

/** The controls that have their own use for a key. */
function ownersOf(key) {
  if (key === "enter") return "input, select, button";
  if (key === "escape") return "#query";
  return key === "home" || key in ARROWS ? "#query, select, [type=radio]" : "#query, select";
}
