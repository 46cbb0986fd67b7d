// Mouse, touch and keyboard.

const SLOP = { mouse: 4, touch: 9 }; // pixels that a click may move
const REACH = { mouse: 10, touch: 22 }; // pixels by which it may miss
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 40; // pixels
export const ZOOM_STEP = 1.5;

/** One pointer drags or clicks, two pinch, and the wheel zooms. */
export function listenToPointers(stage, actions) {
  const { canvas } = stage;
  const down = new Map();
  let start = null; // of what may still be a click
  const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  const kindOf = (event) => (event.pointerType === "mouse" ? "mouse" : "touch");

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
    if (start && event.type === "pointerup")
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
    Home: actions.home,
    Escape: () => actions.select(null),
    Enter: () => actions.select(stage.view.nearest(stage.view.middle, Infinity)),
  };
  for (const [key, [dx, dy]] of Object.entries(ARROWS)) {
    commands[key] = () => stage.pilot.step(KEY_STEP * dx, KEY_STEP * dy);
  }
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTaken = target.matches(
      key === "Enter" ? "input, select, button, summary" : "#query, select",
    );
    if (isTaken || !commands[key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    commands[key]();
    stage.redraw();
  });
}
