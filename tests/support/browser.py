"""A headless Chromium tab, controlled through the DevTools protocol."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMIUM_OPTIONS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"),
)
# Chromium reads requests from file descriptor 3, and writes responses to 4.
LAUNCH_SCRIPT = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'


class Browser:
    def __init__(self, executable: str, profile_directory: Path) -> None:
        options = [*CHROMIUM_OPTIONS, f"--user-data-dir={profile_directory}"]
        options += ["--no-sandbox"] if os.geteuid() == 0 else []
        self._process = subprocess.Popen(
            ["sh", "-c", LAUNCH_SCRIPT, "sh", executable, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._messages: list[Any] = []
        self._session: dict[str, str] = {}
        target = self.call_method("Target.createTarget", url="about:blank")
        self._session = self.call_method("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call_method(f"{domain}.enable")

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()

    def call_method(self, method: str, **params: object) -> Any:
        """Call the DevTools `method`, and return its result."""
        assert self._process.stdin is not None
        request = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while "id" not in (message := self._receive_message()):
            pass
        return message["result"]

    def open_page(self, file: Path) -> None:
        """Load `file`, and wait for its load event."""
        self._messages.clear()
        self.call_method("Page.navigate", url=file.as_uri())
        while not self.get_events("Page.loadEventFired"):
            self._receive_message()

    def get_events(self, *methods: str) -> list[Any]:
        """Return the parameters of the events of these `methods` since the last `open_page`."""
        return [message["params"] for message in self._messages if message.get("method") in methods]

    def evaluate_script(self, script: str) -> Any:
        response = self.call_method(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in response, response
        return response["result"].get("value")

    def get_texts(self, selector: str) -> Any:
        """Return the text of each element that matches the CSS `selector`."""
        elements = f"[...document.querySelectorAll({selector!r})]"
        return self.evaluate_script(f"{elements}.map(element => element.textContent)")

    def click_element(self, selector: str) -> None:
        element = f"document.querySelector({selector!r})"
        self.evaluate_script(f"{element}.click(); new Promise(setTimeout)")

    def _receive_message(self) -> Any:
        assert self._process.stdout is not None
        content = b""
        while (byte := self._process.stdout.read(1)) != b"\0":
            assert byte, "the browser closed its pipe"
            content += byte
        self._messages.append(json.loads(content))
        return self._messages[-1]
