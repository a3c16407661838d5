"""The practice page, as a learner meets it in a real browser."""

import http.server
import json
import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest
from browsing import STARTER, Learner, Site, chromium, watched
from marionette import CONTROL, ENTER, FIREFOX, firefox
from playwright.sync_api import expect
from support import GRADE, LEAKS, RIGHT, ROOT, SECRET, WRONG, Tag, grade, sgns, wait_for

from grader.frontends.practice.address import folder_id
from grader.frontends.progress import RECORD
from grader.pack.mistakes import wrong_solutions

pytestmark = pytest.mark.chromium

ENDLESS = sgns("while True: time.sleep(1)")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    with watched(browser) as context:
        yield context


@pytest.fixture
def site(judge, tmp_path):
    with Site(judge, tmp_path) as site:
        yield site


@pytest.fixture
def learner(site, context):
    return Learner(context, site)


def test_the_whole_path(site, learner):
    page = learner.page
    page.goto(site.url)
    expect(page.locator(".track", has_text="Word2Vec")).to_contain_text("0 of 6 solved")
    page.get_by_role("link", name="SGNS Step").click()
    learner.sees("Word2Vec, step 6 of 6")
    expect(page.locator("math[display=block]").first).to_be_visible()
    expect(learner.editor.locator("span", has_text=re.compile("^def$"))).to_be_visible()

    learner.click("Hints", "tab")
    expect(page.locator(".hint:visible")).to_have_count(0)
    learner.click("Reveal hint 1 of 3")
    expect(page.locator(".hint:visible")).to_have_text([re.compile("gives a view")])
    assert not list(site.folder.iterdir())

    learner.write(WRONG)
    result = learner.grade("Submit")
    expect(result).to_contain_text("Mistake: repeats-overwritten")
    expect(result.locator(".tg-failed", has_text="repeated negatives")).to_be_visible()
    expect(result.locator("caption")).to_have_text(["Yours", "Expected", "Before"])
    expect(result.locator(".tg-wrong")).to_have_text("✗ -0.209600")

    learner.write(RIGHT)
    expect(learner.grade("Run")).to_contain_text("Right so far")
    expect(result).not_to_contain_text("Accepted")
    learner.click("Solutions", "tab")
    learner.sees("Once Submit accepts")
    expect(learner.grade("Submit")).to_contain_text("Accepted")
    learner.sees("✓ Solved")
    expect(page.locator(".solution").first).to_contain_text("index_add_")
    learner.sees("Another style")
    page.reload()
    learner.sees("✓ Solved")
    expect(learner.editor).to_contain_text("index_add_")
    assert site.draft.read_text() == RIGHT

    learner.click("‹ Prev", "link")
    learner.sees("Word2Vec, step 5 of 6")
    expect(learner.editor).to_contain_text("def cbow_forward")
    learner.click("Next ›", "link")
    learner.click("Hints", "tab")
    learner.sees("Reveal hint 2 of 3")
    page.goto(site.url)
    learner.sees("1 of 6 solved")
    learner.sees("Continue with Logistic NLL")
    assert {file.name for file in site.folder.iterdir()} == {"sgns-step.py", RECORD}


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")
def test_the_main_path_in_firefox(site, tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as window:
        window.send("Navigate", url=site.url)
        window.type("#search", "sgns step" + ENTER)
        window.sees("#saving", "Saves as you type")
        window.click("#picture-tab")
        window.sees("#chart", "Center")
        with site.stopped():
            window.type("#editor .cm-content", f"{CONTROL}a")
            window.type("#editor .cm-content", f"y = 1 - q{ENTER}z")
            window.sees("#notice", "kept in this browser")
        site.holds("y = 1 - q\nz")

        site.draft.write_text(WRONG)
        window.sees("#editor", "def sgns_sgd_step")
        window.click("#submit")
        window.sees("#result", "Mistake: repeats-overwritten")
        window.sees("#chart", "Your negative ×2")
        window.click("#try-failure")
        window.click("#run")
        window.sees("#result", "0 of 1 case")

        site.draft.write_text(RIGHT)
        window.sees("#editor", "index_add_")
        window.click("#submit")
        window.sees("#solved", "Solved")
        window.click("#see-solutions")
        window.sees("#solutions", "The reference")
        window.send("Back")
        window.sees(".tracks", "1 of 6 solved")


def test_search_finds_a_problem_by_its_function(site, learner):
    page = learner.page
    page.goto(site.url)
    page.keyboard.type("/no such thing")
    learner.sees("No problems found")
    page.get_by_role("searchbox").fill("SGD_step word2")
    expect(page.locator(".track:visible .name:visible")).to_have_text(["SGNS Step"])
    page.keyboard.press("Enter")
    learner.sees("Word2Vec, step 6 of 6")


def test_search_knows_topics_and_american_spellings(site, learner, run):
    learner.page.goto(site.url)
    for words, title in {
        "transformer": "GPT Block",
        "optimizer": "AdamW",
        "normalization": "Batch Normalisation",
        "flash attention": "Tiled Attention",
    }.items():
        learner.page.get_by_role("searchbox").fill(words)
        found = learner.page.locator(".track:visible .name:visible").all_inner_texts()
        listed = run("list", words)
        assert title in found and len(found) < 30
        assert len(re.findall(r"(?m)^ +\d+  ", listed)) == len(found) and title in listed


def test_back_shows_what_has_been_solved_since(site, context):
    # Playwright cannot look into a page that the browser has kept, so the page reports on itself.
    context.add_init_script(
        """addEventListener("pageshow", ({ persisted }) => {
            const name = location.pathname.split("/").pop() || "home";
            if (name !== "sgns-step") setInterval(() => {
                if (!document.querySelector(".step.solved")) return;
                fetch(`/static/icon.svg?${name}${name === "home" && persisted ? "-kept" : ""}`);
                if (name !== "home") history.back();
            }, 300);
        });"""
    )
    page = context.new_page()
    page.goto(site.url)
    page.get_by_role("link", name="CBOW Forward").click()
    page.get_by_role("link", name="Next ›").click()
    page.wait_for_url("**/sgns-step")
    site.draft.write_text(RIGHT)
    expect(page.locator("#editor")).to_contain_text("index_add_")
    page.locator("#submit").click()
    expect(page.locator("#solved")).to_be_visible()
    page.evaluate("history.back()")
    wait_for(lambda: {b"cbow-forward", b"home-kept"} <= site.queries, 30)


def test_an_older_tab_takes_no_hint_back(site, context, learner):
    newer = Learner(context, site)
    newer.click("Hints", "tab")
    newer.click("Reveal hint 1 of 3")
    newer.click("Reveal hint 2 of 3")
    learner.click("Hints", "tab")
    learner.click("Reveal hint 3 of 3")
    newer.page.reload()
    newer.click("Hints", "tab")
    expect(newer.page.locator(".hint:visible")).to_have_count(3)


@pytest.mark.parametrize("way", ["reload", "link", "address", "close"])
def test_the_last_keystrokes_reach_the_file(site, context, way):
    context.clock.install(time=0)
    learner = Learner(context, site)
    context.clock.pause_at(3600)  # so that no timer does the saving
    learner.append("# last")
    assert not site.draft.exists()
    {
        "reload": learner.page.reload,
        "link": lambda: learner.click("‹ Prev", "link"),
        "address": lambda: learner.page.goto(site.url),
        "close": lambda: learner.page.close(run_before_unload=True),
    }[way]()
    site.holds(STARTER + "# last")
    if way == "link":
        learner.arrives_at("cbow-forward")


def test_an_outside_change_appears_in_an_idle_editor(site, learner):
    site.draft.write_bytes(b"\xef\xbb\xbf# theirs\r\n")
    expect(learner.editor).to_have_text("# theirs")
    learner.sees("changed outside")
    learner.append("# mine\n")
    wait_for(lambda: site.draft.read_bytes() == b"\xef\xbb\xbf# theirs\r\n# mine\r\n")
    site.draft.unlink()
    learner.sees("has been removed")
    expect(learner.editor).to_contain_text("# mine")
    assert not site.draft.exists()


def test_a_removed_file_is_written_again_by_saving_grading_or_leaving(site, learner):
    learner.write("# mine")
    for act in (
        lambda: learner.editor.press("ControlOrMeta+s"),
        lambda: learner.grade("Submit"),
        lambda: learner.click("‹ Prev", "link"),
    ):
        site.holds("# mine")
        expect(learner.page.locator("#saving")).to_have_text("Saved")
        site.draft.unlink()
        act()
    site.holds("# mine")
    learner.arrives_at("cbow-forward")


def clash(site, learner):
    """The page types while the file changes, and cannot hear of it in time."""
    learner.page.route("**/draft", lambda route: route.abort())
    learner.write("# mine")
    site.draft.write_text("# theirs")
    learner.page.unroute("**/draft")
    expect(learner.page.locator("#clash pre")).to_have_text("- # mine+ # theirs")


@pytest.mark.parametrize(
    ("choice", "kept"),
    [("Keep this tab's version", "# mine"), ("Use the file's version", "# theirs")],
)
def test_a_clash_waits_for_the_learner(site, learner, choice, kept):
    clash(site, learner)
    learner.grade("Run")
    expect(learner.editor).to_have_text("# mine")
    assert site.draft.read_text() == "# theirs"
    learner.click(choice)
    expect(learner.page.locator("#saving")).to_have_text("Saved")
    expect(learner.page.locator("#clash")).to_be_hidden()
    expect(learner.editor).to_have_text(kept)
    assert site.draft.read_text() == kept
    learner.click("Undo")
    site.holds(({"# mine", "# theirs"} - {kept}).pop())


def test_all_of_a_long_difference_can_be_seen(site, learner):
    learner.page.route("**/draft", lambda route: route.abort())
    learner.write("# mine")
    site.draft.write_text("\n".join(f"# {n} {'long ' * 40}" for n in range(40)))
    learner.page.unroute("**/draft")
    difference = learner.page.locator("#clash pre")
    expect(difference).to_contain_text("# 39")
    assert difference.evaluate(
        "(e) => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth"
    )
    expect(learner.page.locator("#for-edit")).to_be_in_viewport()


@pytest.mark.parametrize("outside", ["revert", "delete"])
def test_an_edit_that_was_saved_is_not_replayed_after_a_restart(site, context, outside):
    site.draft.write_text("# before")
    context.clock.install(time=0)
    learner = Learner(context, site)
    context.clock.pause_at(3600)  # so that only leaving does the saving
    learner.append(", typed")
    learner.page.goto(site.url)
    site.holds("# before, typed")
    assert "unsaved" in learner.page.evaluate("Object.keys(localStorage).join()")
    with site.stopped():
        site.draft.write_text("# before") if outside == "revert" else site.draft.unlink()
    context.clock.resume()
    again = Learner(context, site)
    again.page.wait_for_function("() => !Object.keys(localStorage).join().includes('unsaved')")
    assert site.draft.read_text() == "# before" if outside == "revert" else not site.draft.exists()


def test_text_from_a_closed_tab_counts_as_started_and_is_called_recovered(site, context, learner):
    with site.stopped():
        learner.write("# mine")
        learner.sees(f"grade practice --port {site.address.port}")
        learner.page.close()
    home = context.new_page()
    home.goto(site.url)
    expect(home.locator(".track li:has(.started:visible) .name")).to_have_text(["SGNS Step"])
    Learner(context, site).sees("has been recovered")
    site.holds("# mine")


def test_the_caret_keeps_its_place_when_the_file_changes_around_it(site, context):
    lines = [f"line_{n} = {n}" for n in range(200)]
    site.draft.write_text("\n".join(lines))
    learner = Learner(context, site)
    learner.editor.press("ControlOrMeta+End")
    learner.page.keyboard.press("ArrowUp")
    for changed in (["# above", *lines], ["# new", "# above", *lines, "# below"]):
        site.draft.write_text("\n".join(changed))
        learner.page.keyboard.press("Control+s")
        expect(learner.page.locator("#editor .cm-activeLineGutter").first).to_have_text(
            str(changed.index("line_198 = 198") + 1)
        )
        expect(learner.editor.get_by_text("line_198")).to_be_in_viewport()
    learner.page.keyboard.type("0")
    site.holds("\n".join(changed).replace("= 198", "= 1980"))


@pytest.mark.parametrize(
    ("choice", "kept"), [("Use that version", "# mine"), ("Discard it", "# theirs, typed on")]
)
def test_a_clash_that_was_left_is_offered(site, context, learner, choice, kept):
    other = Learner(context, site)
    other.page.route("**/draft", lambda route: route.abort())
    clash(site, learner)
    other.page.unroute("**/draft")
    learner.page.once("dialog", lambda dialog: dialog.accept())
    learner.click("‹ Prev", "link")
    learner.sees("step 5 of 6")
    expect(other.editor).to_have_text("# theirs")
    other.append(", typed on")
    site.holds("# theirs, typed on")
    other.page.reload()
    other.click(choice)
    expect(other.page.locator("#clash")).to_be_hidden()
    site.holds(kept)
    other.page.wait_for_function("() => !Object.keys(localStorage).join().includes('unsaved')")


@pytest.mark.parametrize("is_second_closed", [False, True])
def test_each_tabs_text_outlives_a_stop(site, context, learner, is_second_closed):
    second = Learner(context, site)
    with site.stopped():
        for tab, text in ((learner, "# one"), (second, "# two")):
            tab.write(text)
            tab.sees("kept in this browser")
        learner.page.close()
        if is_second_closed:
            second.page.close()
    if is_second_closed:
        second = Learner(context, site)
    offer = second.page.locator("#clash pre")
    expect(offer).to_have_text(re.compile(r"- # one\+ # two|- # two\+ # one"))
    offered = offer.inner_text()[2:7]
    second.click("Use that version")
    site.holds(offered)


def test_a_tab_in_the_background_saves_after_a_restart(site, learner):
    with site.stopped():
        learner.write("# mine")
        learner.sees("kept in this browser")
        learner.page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    site.holds("# mine")


@contextmanager
def another_server(port):
    """It agrees to everything, and gives what it was asked."""
    asked = []

    class Agreeing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(f"{self.command} {self.path}")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"clash": null}')

        do_PUT = do_GET

        def log_message(self, *_): ...

    with http.server.ThreadingHTTPServer(("127.0.0.1", port), Agreeing) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield asked
        server.shutdown()


def test_a_tab_follows_a_restart_whose_port_is_taken(site, learner):
    before = site.address
    site.__exit__()
    learner.write("# mine")
    learner.sees("kept in this browser")
    with another_server(before.port) as asked:
        wait_for(lambda: asked)
        site.__enter__()
        assert site.address.port == before.spare
        site.holds("# mine")
        expect(learner.grade("Run")).to_contain_text("Cannot be graded")
        learner.click("‹ Prev", "link")
        learner.sees("step 5 of 6")
    assert before.secret not in "".join(asked)


def test_what_the_first_release_stored_opens_whole(site, context):
    stored = json.loads((ROOT / "tests/samples/practice-0.1.0.json").read_text(encoding="utf-8"))
    for name, text in stored["folder"].items():
        (site.folder / name).write_text(text, encoding="utf-8")
    place = folder_id(site.folder, ROOT)
    kept = {re.sub("^[^/]+", place, key): value for key, value in stored["browser"].items()}
    learner = Learner(context, site, "sgns-loss")
    learner.page.evaluate("(kept) => Object.assign(localStorage, kept)", kept)
    learner.page.reload()
    learner.sees("✓ Solved")
    expect(learner.editor).to_contain_text("# unsaved")
    saved = (site.folder / "sgns-loss.py").read_text(encoding="utf-8")
    assert saved == stored["folder"]["sgns-loss.py"] + "# unsaved"
    learner.click("Your input", "tab")
    expect(learner.own).to_contain_text("neg_vecs = [[3]]")
    learner.click("Hints", "tab")
    expect(learner.page.locator(".hint:visible")).to_have_count(1)


def test_a_second_tab_is_an_outside_editor(site, context, learner):
    second = Learner(context, site)
    learner.write("# one")
    expect(second.editor).to_have_text("# one")
    second.page.route("**/draft", lambda route: route.abort())
    learner.append(" first")
    site.holds("# one first")
    second.append(" second")  # only now, or the first tab might deliver it before its own
    second.page.unroute("**/draft")
    second.sees("Nothing is saved until you choose")
    assert site.draft.read_text() == "# one first"


def test_a_file_that_is_not_utf8_is_graded_and_left_alone(site, context):
    data = f"# coding: latin-1\nassert 'é' == '\\xe9'\n{RIGHT}".encode("latin-1")
    site.draft.write_bytes(data)
    learner = Learner(context, site)
    learner.sees("is not UTF-8")
    learner.append("lost")
    expect(learner.page.locator("#reset")).to_be_disabled()
    expect(learner.grade("Run")).to_contain_text("3 of 3")
    expect(learner.editor).not_to_contain_text("lost")
    assert site.draft.read_bytes() == data


def test_reset_asks_first_and_can_be_undone(site, learner):
    learner.write("# mine")
    learner.click("Reset")
    learner.click("Keep my code")
    site.holds("# mine")
    learner.click("Reset")
    learner.click("Replace it")
    site.holds(STARTER)
    learner.click("Undo")
    site.holds("# mine")


@pytest.mark.parametrize("indent", ["    ", "  ", "\t"])
def test_enter_starts_a_line_indented_as_the_file_is(site, learner, indent):
    start = f"def f(X, w, b, q):\n{indent}z = 0"
    learner.write(start)
    for line in ("z = X @ w + b", "if q:", "y = 1 - q"):
        learner.append(f"\n{line}")
        if not line.endswith(":"):
            learner.page.locator(".cm-tooltip-autocomplete").wait_for()
            learner.page.wait_for_timeout(150)  # a list that has just opened takes no key
    learner.page.keyboard.press("Enter")
    lines = [start, "z = X @ w + b", "if q:", f"{indent}y = 1 - q", indent]
    site.holds(f"\n{indent}".join(lines))


def test_tab_completes_and_escape_then_tab_leaves(site, learner):
    learner.write("negatives = 1\n")
    for key in ("Tab", "Escape"):
        learner.append("\nnega")
        learner.page.locator(".cm-tooltip-autocomplete").wait_for()
        learner.page.wait_for_timeout(150)
        learner.page.keyboard.press(key)
    learner.sees("Esc, then Tab, leaves the editor")
    learner.page.keyboard.press("Tab")
    expect(learner.editor).not_to_be_focused()
    site.holds("negatives = 1\n\nnegatives\nnega")


def test_undo_elsewhere_leaves_the_code_alone(site, learner):
    learner.append("# typed")
    learner.click("Your input", "tab")
    for elsewhere in (learner.own, learner.page.locator("#statement")):
        elsewhere.click()
        for _ in range(3):
            learner.page.keyboard.press("ControlOrMeta+z")
    learner.append(" on")
    site.holds(STARTER + "# typed on")


def test_stop_frees_the_page_at_once(learner):
    learner.write(ENDLESS)
    with learner.page.expect_request("**/run"):
        learner.click("Run")
    with learner.page.expect_response("**/stop"):
        learner.click("Stop")
    expect(learner.result).to_contain_text("Stopped.")
    learner.write(RIGHT)
    expect(learner.grade("Run")).to_contain_text("3 of 3")


def test_the_verdict_the_mistake_and_the_first_wrong_cell_are_in_view_together(judge, learner):
    assert learner.page.locator("#editor").bounding_box()["height"] > 24 * 20  # lines
    with_cells = 0
    forms = wrong_solutions(judge.pack.problem("sgns-step"))
    for form in {form.mistake: form for form in reversed(forms)}.values():
        learner.write(form.text)
        result = learner.grade("Submit")
        for part in (".tg-verdict", ".tg-mistake", ".tg-first", ".tg-wrong"):
            if part in (".tg-verdict", ".tg-mistake") or result.locator(part).count():
                expect(result.locator(part).first, form.name).to_be_in_viewport(ratio=0.99)
        with_cells += bool(result.locator(".tg-wrong").count())
    assert with_cells > 10


def test_the_faulty_line_is_marked_and_its_edit_is_behind_show_me(site, learner):
    page, slip = learner.page, "torch.sigmoid(u_pos @ v) + 1"
    source = "# a long way down\n" * 60 + RIGHT.replace("torch.sigmoid(u_pos @ v) - 1", slip)
    source = source.replace(f"g_pos = {slip}", f'g_pos = len("😀") * ({slip})  # <img src=x>')
    learner.write(source)
    learner.editor.press("ControlOrMeta+Home")
    learner.grade("Run")
    line, note = page.locator(".faulty-line"), page.locator(".faulty-note")
    expect(line).to_contain_text(slip)
    expect(line.locator(".faulty-part")).to_have_text("+")
    expect(note).to_contain_text("Think about")
    for part in (line, note, learner.result.locator(".tg-verdict")):
        expect(part).to_be_in_viewport()
    expect(note.locator("pre")).to_be_hidden()
    learner.click("Show me")
    expect(note.locator(".new")).to_contain_text("torch.sigmoid(u_pos @ v) - 1)  # <img src=x>")
    site.holds(source)

    line.click()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(line).to_contain_text(slip)
    learner.write(RIGHT)
    expect(learner.grade("Submit")).to_contain_text("Accepted")
    expect(page.locator(".faulty-line, .faulty-note")).to_have_count(0)


def test_a_traced_line_arrives_without_scrolling_a_narrow_page(learner):
    page, wrong = learner.page, "torch.cos(u_pos @ v).erf() / 3"
    page.set_viewport_size({"width": 700, "height": 600})
    learner.write(RIGHT.replace("torch.sigmoid(u_pos @ v) - 1", wrong))
    verdict = learner.grade("Submit").locator(".tg-verdict")
    expect(page.locator(".faulty-note")).to_contain_text("Start here.", timeout=30_000)
    expect(page.locator(".faulty-line")).to_contain_text(wrong)
    expect(verdict).to_be_in_viewport()

    learner.write(RIGHT.replace("torch.sigmoid(u_pos @ v) - 1", "1 +* 2"))
    learner.grade("Run")
    expect(page.locator(".faulty-line")).to_contain_text("1 +* 2")


def test_a_broken_rule_is_marked_in_the_editor(judge_of, context, tmp_path):
    with Site(judge_of(ROOT / "docs/example-pack"), tmp_path) as site:
        learner = Learner(context, site, "pairwise-distances")
        name = site.judge.pack.problem("pairwise-distances").functions[0]
        learner.write(f"import torch\n\ndef {name}(a, b):\n    return torch.cdist(a, b)\n")
        expect(learner.grade("Submit")).to_contain_text("forbidden-call")
        expect(learner.page.locator(".faulty-line")).to_contain_text("torch.cdist")
        expect(learner.page.get_by_role("button", name="Show me")).to_have_count(0)


def test_the_panes_are_resized_by_mouse_and_by_key_and_stay_so(learner):
    page, pane = learner.page, learner.page.locator(".console")
    page.locator("#across").hover()
    page.mouse.down()
    page.mouse.move(400, 300)
    page.mouse.up()
    low = pane.bounding_box()["height"]
    for _ in range(5):
        page.locator("#down").press("ArrowUp")
    page.reload()
    expect(page.locator("#run")).to_be_enabled()
    box = pane.bounding_box()
    assert abs(box["x"] - 404) < 3 and box["height"] > low + 100
    page.locator("#down").dblclick()
    assert pane.bounding_box()["height"] == low


def test_no_formula_of_any_statement_is_cut_off(judge, site, learner, monkeypatch):
    monkeypatch.setattr(judge, "prepare", lambda _: None)
    overflowing = """async () => {
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        const all = [...document.querySelectorAll("#statement, #statement div.math")];
        const cut = all.filter((each) => each.scrollWidth > each.clientWidth);
        return cut.map((each) => each.textContent.slice(0, 40));
    }"""
    page, cut = learner.page, {}
    for slug in judge.pack.slugs:
        page.goto(f"{site.url}problems/{slug}")
        expect(page.locator("#run")).to_be_enabled()
        for width in (1366, 1024):
            page.set_viewport_size({"width": width, "height": 768})
            cut |= {(slug, width, text): None for text in page.evaluate(overflowing)}
    assert list(cut) == []


def test_compare_solutions_scrolls_to_them_in_a_narrow_window(learner):
    learner.page.set_viewport_size({"width": 700, "height": 700})
    learner.write(RIGHT)
    learner.grade("Submit")
    learner.click("Compare solutions")
    expect(learner.page.locator("#solutions .solution").first).to_be_in_viewport()


def test_shortcuts_run_and_submit_without_editing(site, learner):
    learner.write(RIGHT)
    learner.editor.press("ControlOrMeta+Enter")
    expect(learner.result).to_contain_text("3 of 3 cases")
    learner.editor.press("ControlOrMeta+Shift+Enter")
    learner.sees("✓ Solved")
    assert site.draft.read_text() == RIGHT


def test_own_input(learner):
    learner.write(sgns("print('rate', lr); return right(*args[:4], neg_ids[:1], lr)"))
    learner.click("Your input", "tab")
    learner.write("# my own", learner.own)
    learner.grade("Submit")
    learner.click("Use this case as your input")
    failing = learner.own.inner_text()
    learner.page.reload()
    learner.click("Your input", "tab")
    learner.click("Put back my input")
    expect(learner.own).to_have_text("# my own")
    learner.write(re.sub("lr = .*", "lr = -1", failing), learner.own)
    learner.grade("Run")
    learner.sees("lr must be positive")
    learner.write(re.sub("lr = .*", "lr = torch.tensor(.125),", failing), learner.own)
    result = learner.grade("Run")
    expect(result).to_contain_text("0 of 1 case")
    expect(result.locator(".tg-printed")).to_have_text("rate 0.125")
    learner.page.get_by_label("Run on your input").uncheck()
    expect(learner.grade("Run")).to_contain_text("of 3 cases")


def test_the_picture_follows_the_slider_and_the_code(learner):
    chart = learner.page.locator("#chart")
    learner.click("Picture", "tab")
    expect(chart).to_contain_text("Positive")
    expect(chart).not_to_contain_text("Your code")
    label = chart.get_by_text("Center")
    at = label.bounding_box()
    learner.page.get_by_role("slider").press("End")
    expect(learner.page.locator("#slider output")).to_have_text("1.00")
    wait_for(lambda: label.bounding_box() not in (at, None))
    learner.write(WRONG)
    learner.grade("Run")
    expect(chart).to_contain_text("Your negative ×2")
    learner.write(sgns("return dict(W_in=W_in / 0 * 0, W_out=W_out)"))
    learner.grade("Run")
    learner.sees("NaN or infinity. Those values are not drawn")


def test_what_the_code_says_stays_text(learner):
    tag = "<img id=planted src=x>"
    learner.write(sgns(f"print({tag!r}); raise ValueError({tag!r})"))
    result = learner.grade("Run")
    expect(result.locator(".tg-printed").first).to_have_text(tag)
    expect(result).to_contain_text(f"ValueError: {tag}")
    expect(learner.page.locator("#planted")).to_have_count(0)


def test_a_narrow_window_does_not_scroll_sideways(learner):
    learner.page.set_viewport_size({"width": 360, "height": 700})
    learner.write(WRONG)
    expect(learner.grade("Submit").get_by_text("Wrong answer")).to_be_in_viewport()
    assert learner.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_no_hidden_input_reaches_the_browser_and_a_bad_picture_costs_nothing(
    context, secret_pack, judge_of, tmp_path
):
    with (secret_pack / "problem/sgns-step/picture.py").open("a") as hook:
        hook.write("def draw(*_): return {'series': [{'type': 'scatter'}], 'xAxis': {}}\n")
    sent = []

    def record(route):
        response = route.fetch()
        sent.append(response.text())
        route.fulfill(response=response)

    context.route(lambda url: "/lib/" not in url, record)
    with Site(judge_of(secret_pack), tmp_path) as site:
        learner = Learner(context, site)
        learner.click("Picture", "tab")
        learner.sees("The picture cannot be drawn")
        for source in LEAKS.values():
            learner.write(source)
            expect(learner.grade("Run")).to_contain_text("Right so far")
            expect(learner.grade("Submit")).to_contain_text("on a hidden case")
        context.unroute_all(behavior="wait")
    assert sum("on a hidden case" in text for text in sent) == len(LEAKS)
    assert SECRET not in "".join(sent)


@contextmanager
def command(folder, *options, env):
    """`grade practice` itself, until Ctrl-C."""
    process = subprocess.Popen(
        [GRADE, "practice", *options],
        cwd=folder,
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job, as a CI run may be, inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        yield SimpleNamespace(process=process, url=process.stdout.readline().split()[-1])
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, errors) == (130, "")


def test_the_command_from_its_start_to_a_restart(context, tmp_path):
    opened, opener, folder = tmp_path / "opened", tmp_path / "browser", tmp_path / "learner"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    opener.chmod(0o755)
    folder.mkdir()
    tag = Tag()
    env = tag.env | {"BROWSER": str(opener), "XDG_CONFIG_HOME": str(tmp_path)}
    with command(folder, "--port", "0", env=env) as first:
        sockets = psutil.Process(first.process.pid).net_connections()
        assert [s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
        entrance = wait_for(lambda: opened.exists() and opened.read_text().strip())
        assert first.url.split("/")[-2] not in entrance
        assert context.request.get(entrance).url == first.url
        assert context.request.get(entrance).status == 403
        assert (tmp_path / "tensorgrade/practice").stat().st_mode & 0o777 == 0o700

        learner = Learner(context, first)
        first.process.send_signal(signal.SIGSTOP)
        learner.sees("The server is not answering")
        first.process.send_signal(signal.SIGCONT)
        learner.write(ENDLESS)
        with learner.page.expect_request("**/run"):
            learner.click("Run")
        assert len(tag.living()) > 1
    wait_for(lambda: not tag.living())
    expect(learner.result).to_have_attribute("aria-busy", "false")
    expect(learner.result).not_to_contain_text("Time limit")  # the exit did not wait for it

    learner.append("# while it was down")
    learner.sees("kept in this browser")
    with command(folder, "--no-browser", env=env) as second:
        third = grade("practice", cwd=folder, env=env)
        assert (third.returncode, third.stdout) == (0, f"Already running at {first.url}\n")
        assert second.url == first.url
        expect(learner.page.locator("#saving")).to_have_text("Saved")
    assert (folder / "sgns-step.py").read_text() == ENDLESS + "# while it was down"
