// Starts the page.

import { App } from "./app.js";
import { byId } from "./text.js";
import { unpack } from "./unpack.js";

try {
  // The name is for tests, and for a look from the browser's console.
  globalThis.explorer = new App(await unpack(JSON.parse(byId("content").textContent)));
} catch (error) {
  byId("caption").textContent = `This page could not start; it needs a recent browser. ${error}`;
  throw error;
}
