import runpy
from pathlib import Path

import pytest
from scratch import rules_for

chromium = runpy.run_path(str(Path(__file__).with_name("browser.py")))
pytestmark = pytest.mark.skipif(not chromium["EXECUTABLE"], reason="needs `chromium` or `google-chrome` on PATH")

MARKUP = "</script><!--<img src=x onerror='document.title=1'>&amp;"
PLAIN = f"""\
class Store:
    def same(self):
        return self.count

    def put(self, rows):
        self.save(rows)
        self.sync()

    def get(self, key):
        rows = self.load(key)  # {MARKUP} \u202e
        return self.pack(rows)
"""
CAREFUL = PLAIN.replace(
    "        rows =", f'        if key == "{MARKUP}":\n            raise KeyError(key)\n        rows ='
)
FOCUSED = "document.activeElement.getAttribute('aria-label')"
IS_OPEN = "!!document.querySelector('dialog[open]')"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = chromium["Browser"](tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def page(browser, repo, tmp_path):
    own = "\n    def size(self):\n        return self.count\n"
    files = {"a.py": CAREFUL + own, "b<b>.py": CAREFUL + own, "c.py": PLAIN.replace("self.sync()", "self.flush(rows)")}
    repo.commit(files | {"rules.yaml": rules_for(*files, extra=f'title: "{MARKUP}"')})
    path = tmp_path / "audit.html"
    path.write_bytes(repo.run("audit", "--format", "html").stdout)
    browser.open(path)
    yield browser
    assert browser.heard("Runtime.exceptionThrown", "Log.entryAdded") == []
    requests = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def code_rows(page):
    return page.value("[...document.querySelectorAll('.code tbody tr')].map(r => [...r.cells].map(c => c.textContent))")


def test_the_map_sets_functions_against_siblings(page):
    assert page.texts(".map thead th") == ["Definition", "a.py", "b<b>.py", "c.py"]
    assert page.texts(".map tbody th") == ["get", "size", "put"]
    assert page.texts(".map tbody tr:nth-child(2) button") == ["100%", "100%", "none1"]
    colours = page.value("[...document.querySelectorAll('.map tr:first-child button')].map(b => b.className)")
    assert colours[0] == colours[1] != colours[2]


def test_a_cell_opens_the_code_side_by_side(page):
    page.click(".map tr:first-child td:last-child button")
    assert page.texts(".code th") == ["a.py:9 Store.get", "c.py:9 Store.get"]
    numbers = [(row[0].strip(), row[2].strip()) for row in code_rows(page)]
    assert numbers == [("9", "9"), ("10+", ""), ("11+", ""), ("12", "10"), ("13", "11")]
    assert page.texts(".code .meant") == ["10+", "10 "]


def test_a_missing_method_shows_the_siblings_version(page):
    page.click(".map tr:nth-child(2) td:last-child button")
    assert page.texts(".code th")[1] == "c.py has no version of its own"
    assert code_rows(page)[0][1] == "    def size(self):"


def test_source_text_stays_text(page):
    page.click(".entry")
    assert code_rows(page)[1][1] == f'        if key == "{MARKUP}":'
    assert code_rows(page)[3][1].endswith("\\u202e")
    assert page.texts("main h2") == [MARKUP]
    assert page.value("[document.title, document.querySelectorAll('img, main b').length]") == ["Consistency audit", 0]


def test_the_keyboard_alone_reaches_the_code_and_comes_back(page):
    page.press(*["Tab"] * 7)  # three controls, two entries, the map's heading, the map
    assert page.value(FOCUSED).startswith("get in a.py: 100%")
    page.press("ArrowLeft", "End", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight")
    assert page.value(FOCUSED).startswith("put in c.py")
    page.press("Enter")
    assert (page.value(IS_OPEN), page.value(FOCUSED)) == (True, "The code side by side")
    page.press("Escape")
    assert not page.value(IS_OPEN)
    assert page.value(FOCUSED).startswith("put in c.py")
    assert page.value("document.querySelectorAll('.map [tabindex=\"0\"]').length") == 1


def test_another_sibling_can_be_chosen(page):
    page.click(".entry")
    page.value("document.querySelector('dialog select').focus()")
    page.press("ArrowDown")
    assert page.texts(".code th")[0] == "b<b>.py:9 Store.get"


def test_an_entry_shows_its_commit_its_confidence_and_its_port(browser, repo, tmp_path):
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "rules.yaml": rules_for("a.py", "b.py")})
    commit = repo.commit({"b.py": CAREFUL}, MARKUP)
    [finding] = repo.run("audit", "--format", "json").json["findings"]
    (path := tmp_path / "audit.html").write_bytes(repo.run("audit", "--format", "html").stdout)
    browser.open(path)
    since = f"b.py is newer: it got this in {commit[:10]} of {finding['commit']['date']}: {MARKUP}"
    assert browser.texts(".entry .history") == [since]
    assert browser.texts(".entry .score small") == ["high"]
    assert finding["reason"] in browser.texts(".entry")[0]
    assert browser.texts(".command")[0].endswith(f"--only {finding['change']}")
    browser.click(".entry")
    assert browser.texts("dialog .history") == [since]


def test_a_family_is_named_by_state(browser, repo, tmp_path):
    repo.commit({f"s{n}.py": CAREFUL if n > 1 else PLAIN for n in range(7)} | {"rules.yaml": rules_for("s*.py")})
    (path := tmp_path / "audit.html").write_bytes(repo.run("audit", "--format", "html").stdout)
    browser.open(path)
    [entry] = browser.texts(".entry")
    assert "hass2.py, s3.py, s4.py, s5.py, s6.pylackss0.py, s1.py" in entry


def test_a_group_in_which_nothing_was_paired_says_so(browser, repo, tmp_path):
    rules = rules_for("a.py", "b.py") + "  - name: strangers\n    files: [a.py, c.py]\n"
    repo.commit({"a.py": PLAIN, "b.py": PLAIN, "c.py": "def _emit(text):\n    print(text)\n", "rules.yaml": rules})
    (path := tmp_path / "audit.html").write_bytes(repo.run("audit", "--format", "html").stdout)
    browser.open(path)
    assert {"Found no drift that seems forgotten.", "No siblings were compared."} <= set(browser.texts("h3 + p"))
    assert "Compared only 2 of 4 members" in browser.texts("body")[0]


def test_filters(page):
    page.click("input[type=checkbox]")
    assert page.texts(".map tbody th") == ["get", "size", "put", "same"]
    page.click("input[type=search]")
    page.call("Input.insertText", text="SIZ")
    assert page.texts(".map tbody th") == page.texts(".entry .where") == ["size"]
