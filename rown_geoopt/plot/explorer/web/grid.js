// Which parts of the screen are taken, in small squares.

const CELL = 3; // pixels

export class Grid {
  constructor(width, height) {
    Object.assign(this, { width, height, columns: Math.floor(width / CELL) + 1 });
    this.cells = new Uint8Array(this.columns * (Math.floor(height / CELL) + 1));
  }

  /** Whether a pixel of the screen is taken. */
  has(x, y) {
    return this.cells[Math.floor(y / CELL) * this.columns + Math.floor(x / CELL)] === 1;
  }

  /** Whether a box lies on the screen and touches nothing. */
  fits(box) {
    const { x, y, width, height } = box;
    if (x < 0 || y < 0 || x + width > this.width || y + height > this.height) return false;
    return this.everyLine(box, (start, end) => {
      for (let cell = start; cell < end; cell++) if (this.cells[cell]) return false;
      return true;
    });
  }

  take(box) {
    this.everyLine(box, (start, end) => this.cells.fill(1, start, end));
  }

  takeAround(x, y, reach) {
    this.take({ x: x - reach, y: y - reach, width: 2 * reach, height: 2 * reach });
  }

  everyLine({ x, y, width, height }, holds) {
    const left = Math.max(0, Math.floor(x / CELL));
    const right = Math.min(this.columns, Math.floor((x + width) / CELL) + 1);
    const bottom = Math.floor(Math.min(y + height, this.height) / CELL);
    for (let line = Math.max(0, Math.floor(y / CELL)); line <= bottom && left < right; line++) {
      if (!holds(line * this.columns + left, line * this.columns + right)) return false;
    }
    return true;
  }
}
