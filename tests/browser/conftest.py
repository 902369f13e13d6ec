import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # emulating one only takes time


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


@pytest.fixture
def visit(browser, site):
    """Open pages, and fail the test on any outside request, missing file or script error."""
    contexts, problems = [], []

    def screen(request):
        if not request.url.startswith((site, "file:", "blob:", "data:")):
            problems.append(f"outside request: {request.url}")

    def visit(name, *, base=site, width=1280, height=844, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        contexts.append(context)
        context.on("request", screen)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(f"script: {error}"))
        page.on("response", lambda r: r.status >= 400 and problems.append(f"missing: {r.url}"))
        page.goto(f"{base}chapters/{name}.html")
        page.wait_for_selector("html.settled", state="attached")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []
