"""A served folder and a learner's tab, for the tests that use a browser."""

import shutil
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import uvicorn
from playwright.sync_api import expect, sync_playwright
from support import ROOT, wait_for

from grader.frontends.practice.address import listen
from grader.frontends.practice.app import create_app

expect.set_options(timeout=30_000)

STARTER = (ROOT / "problem/sgns-step/starter.py").read_text()
LAPTOP = {"width": 1366, "height": 768}


class Site:
    """The page's server in a thread, on a warm judge, so that a restart takes no time."""

    def __init__(self, judge, folder):
        self.judge, self.folder = judge, folder
        self.draft = folder / "sgns-step.py"
        self._receipts = folder.with_name(f"{folder.name}.saved")
        self.address = None
        self.queries = set()  # by which a page can tell a test something

    def __enter__(self):
        listener, self.address = listen(None if self.address else 0, self.address)
        self.url = self.address.origin + self.address.home
        app = create_app(self.judge, self.folder, self.address, receipts=self._receipts)

        async def noting(scope, receive, send):
            self.queries.add(scope.get("query_string"))
            await app(scope, receive, send)

        # A page that is gone may have left a request half sent.
        config = uvicorn.Config(noting, log_level="error", ws="none", timeout_graceful_shutdown=10)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        wait_for(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()

    @contextmanager
    def stopped(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def holds(self, text):
        wait_for(lambda: self.draft.exists() and self.draft.read_text() == text, 30)


class Learner:
    """One tab."""

    def __init__(self, context, site, slug="sgns-step"):
        self.page = context.new_page()
        self.page.goto(f"{site.url}problems/{slug}")
        self.editor = self.page.locator("#editor .cm-content")
        self.own = self.page.locator("#own-input .cm-content")
        self.result = self.page.locator("#result")
        expect(self.page.locator("#run")).to_be_enabled()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def write(self, text, box=None):
        (box or self.editor).press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def append(self, text):
        self.editor.press("ControlOrMeta+End")
        self.page.keyboard.type(text)

    def grade(self, button):
        self.click(button)
        expect(self.result).to_have_attribute("aria-busy", "false")
        return self.result

    def arrives_at(self, slug):
        """A test must not end between two pages: closing the window then may never return."""
        self.page.wait_for_url(f"**/problems/{slug}")

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()


@contextmanager
def chromium():
    """One that keeps pages for Back, as people's does."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        cache = ["--disable-back-forward-cache"]
        yield playwright.chromium.launch(executable_path=path, ignore_default_args=cache)


@contextmanager
def watched(browser):
    """A window in which no script may fail, and no page may even try to reach another host."""
    faults, hosts = [], set()
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(30_000)
        context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield context
    assert not faults
    assert hosts == {"127.0.0.1"}
