import contextlib
import functools
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # emulating one only takes time
CLIPBOARD = ["clipboard-read", "clipboard-write"]
# Only the loopback address is needed, and any free port.
PREFERENCES = 'user_pref("network.dns.disabled", true); user_pref("marionette.port", 0);'


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[LOOPBACK_ONLY, *NO_GPU]
        )


@pytest.fixture(scope="session")
def site(built):
    """The site's address on loopback, under a sub-path as a project site would be."""
    handler = functools.partial(QuietHandler, directory=built)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/_build/html/"
        server.shutdown()


@pytest.fixture(scope="session")
def disk(built):
    """The site's address as `make book` prints it."""
    return f"{(built / '_build/html').as_uri()}/"


@pytest.fixture(scope="session")
def tab(browser):
    """Return a page with these options. Tests share it, since a new one costs a second."""
    return functools.cache(lambda **options: browser.new_page(permissions=CLIPBOARD, **options))


@pytest.fixture
def visit(tab, site):
    """Open pages, and fail the test on any outside request, missing file or script error."""
    problems, clean_up = [], contextlib.ExitStack()

    def screen(request):
        if not request.url.startswith((site, "file:", "blob:", "data:")):
            problems.append(f"outside request: {request.url}")

    listeners = {
        "request": screen,
        "pageerror": lambda error: problems.append(f"script: {error}"),
        "response": lambda r: r.status >= 400 and problems.append(f"missing: {r.url}"),
    }

    def visit(name, *, base=site, width=1280, height=844, color_scheme="light", **options):
        """The name is a chapter's, with any anchor, or an address."""
        clean_up.close()
        page = tab(**options)
        clean_up.callback(page.goto, "about:blank")
        clean_up.callback(page.unroute_all)
        clean_up.callback(page.evaluate, "localStorage.clear()")  # which holds the theme
        for event, listener in listeners.items():
            page.on(event, listener)
            clean_up.callback(page.remove_listener, event, listener)
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(media="screen", color_scheme=color_scheme)
        if "://" in name:
            page.goto(name)
        else:
            chapter, sign, anchor = name.partition("#")
            page.goto(f"{base}chapters/{chapter}.html{sign}{anchor}")
            page.wait_for_selector("html.settled", state="attached")
        return page

    with clean_up:
        yield visit
    assert problems == []


class Firefox:
    """A few methods of Playwright's page, which cannot drive a stock Firefox, by Marionette."""

    def __init__(self, stream):
        self._stream = stream
        self._read()  # its greeting
        self._ask("NewSession")

    def _read(self):
        size = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(size)))

    def _ask(self, command, **arguments):
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._read()
        assert not error, error
        return result

    def goto(self, url):
        self._ask("Navigate", url=url)

    def reload(self):
        self._ask("Refresh")

    def go_back(self):
        self._ask("Back")

    def set_viewport_size(self, size):
        self._ask("SetWindowRect", **size)

    def evaluate(self, expression):
        return self._ask("ExecuteScript", script=f"return {expression}", args=[])["value"]


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not (path := shutil.which(os.environ.get("FIREFOX", "firefox-esr"))):
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("no Firefox on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(PREFERENCES)
    port = profile / "MarionetteActivePort"
    with subprocess.Popen(
        [path, "--headless", "--marionette", "--profile", profile]
    ) as process:
        try:
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox did not start"
                time.sleep(0.05)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as link:
                yield Firefox(link.makefile("rwb"))
        finally:
            process.terminate()
