"""Headless Chromium, for an explorer page."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, Page, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find_chromium() -> str | None:
    return shutil.which(os.environ.get("ROWN_CHROMIUM", "chromium"))


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=find_chromium(), args=arguments) as browser:
            yield browser


def rest(page: Page) -> None:
    """Wait until the picture is drawn and nothing moves."""
    page.evaluate("""async () => {
      const deadline = performance.now() + 20_000;
      do {
        await new Promise(requestAnimationFrame);
        if (performance.now() > deadline) throw new Error("The picture did not come to rest.");
      } while (document.querySelector("canvas").ariaBusy === "true");
    }""")
