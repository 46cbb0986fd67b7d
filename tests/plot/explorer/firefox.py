"""Headless Firefox, by WebDriver BiDi. Firefox speaks that itself, so it needs no driver."""

import contextlib
import json
import os
import shutil
import subprocess
import time

from websockets.sync.client import connect

PREFERENCES = {
    # Firefox looks up no name and uses no proxy, so it reaches nothing but files.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    # It starts sooner without spare processes.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "ui.prefersReducedMotion": 1,
    "browser.download.folderList": 2,
}


def find_firefox():
    return shutil.which(os.environ.get("ROWN_FIREFOX", "firefox"))


def wait_for(read, seconds=60):
    """The first true value that ``read`` gives."""
    deadline = time.monotonic() + seconds
    while not (value := read()):
        assert time.monotonic() < deadline, "Firefox took too long."
        time.sleep(0.05)
    return value


@contextlib.contextmanager
def firefox(folder):
    """A tab. Downloads land in ``folder``."""
    (profile := folder / "profile").mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [find_firefox(), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    settings = {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    settings |= {f"DBUS_{bus}_BUS_ADDRESS": "disabled:" for bus in ("SYSTEM", "SESSION")}
    with subprocess.Popen(command, env=os.environ | settings) as process:
        try:
            notice = profile / "WebDriverBiDiServer.json"
            port = json.loads(wait_for(lambda: notice.exists() and notice.read_text()))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self._socket, self.messages = socket, []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = self._ask("browsingContext.getTree")["contexts"][0]["context"]

    def _ask(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (answer := json.loads(self._socket.recv(60)))["type"] == "event":
            self.messages.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def command(self, method, **parameters):
        return self._ask(method, context=self._context, **parameters)

    def evaluate(self, expression):
        """Its value, once the picture is at rest."""
        script = f"""(async () => {{
          do await new Promise(requestAnimationFrame);
          while (document.querySelector("canvas").ariaBusy === "true");
          return JSON.stringify({expression});
        }})()"""
        target = {"context": self._context}
        answer = self._ask("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def type(self, text):
        steps = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.command("input.performActions", actions=[{"type": "key", "id": "k", "actions": steps}])

    def press(self, selector, shift=0):
        """Click an element's middle, or drag from there to the right."""
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        steps = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": x + shift, "y": y},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.command("input.performActions", actions=[mouse])
