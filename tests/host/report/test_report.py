"""`id3 report`, with its page read in Chromium."""

import csv
import json
import re
import shutil
from itertools import combinations, pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner
from drawn_models import HOSTILE, every_kind_of_model
from playwright.sync_api import sync_playwright
from sklearn import metrics

import id3
from id3.model import rows as model_rows
from id3host import shipped
from id3host.cli import main
from id3host.pictures import render
from id3host.report import page as report_page

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def report(browser, tmp_path):
    """Run the command and open its page, which must ask for nothing else and raise no complaint."""
    page, events = browser.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))

    def write_and_open(*arguments):
        result = run(*arguments, "-o", "page.html", "--json")
        assert result.exit_code == 0, result.output
        page.goto((tmp_path / "page.html").as_uri())
        return page, json.loads(result.stdout)

    yield write_and_open
    assert events == [page.url]
    page.close()


def run(*arguments):
    return CliRunner().invoke(main, ["report", "--repeats", "2", *arguments], catch_exceptions=False)


def table(page, section):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(f"#{section} tr").evaluate_all(cells)


def write(name, rows):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def test_the_page_shows_what_the_library_and_scikit_learn_find(report):
    page, facts = report("iris", "--folds", "5")
    path, pairs = shipped.datasets()["iris"], []
    score = id3.cross_validate(
        path, 5, on_row=lambda _, prediction, answer: pairs.append((answer, prediction))
    )
    answers, predictions = zip(*pairs, strict=True)
    tree = id3.train(id3.read_csv(path))

    assert facts["accuracy"] == metrics.accuracy_score(answers, predictions)
    balanced = metrics.balanced_accuracy_score(answers, predictions)
    weakest = metrics.recall_score(answers, predictions, average=None).min()
    assert page.locator("#headline dt + dd").all_text_contents()[:4] == [
        f"{share:.1%}" for share in (facts["accuracy"], 1 / 3, balanced, weakest)
    ]
    assert not page.locator("#verdict").count()
    matrix = metrics.confusion_matrix(answers, predictions, labels=score.labels).astype(str).tolist()
    assert table(page, "confusion") == [
        ["", *score.labels],
        *([label, *row] for label, row in zip(score.labels, matrix, strict=True)),
    ]
    by_class = metrics.precision_recall_fscore_support(answers, predictions, labels=score.labels)
    assert table(page, "classes")[1:] == [
        [label, str(rows), f"{precision:.1%}", f"{recall:.1%}"]
        for label, precision, recall, _, rows in zip(score.labels, *by_class, strict=True)
    ]
    assert table(page, "importance") == [[name, f"{share:.1%}", ""] for name, share in id3.importance(tree)]
    assert page.locator("#rules li").all_text_contents() == tree.rules()
    assert page.locator("#tree .node").count() == tree.node_count


def test_the_curves_are_the_librarys_and_are_drawn_to_scale(report):
    page, _ = report("iris", "--folds", "2")
    path = shipped.datasets()["iris"]
    learning, size = table(page, "learning")[1:], table(page, "size")[1:]
    assert [int(row[0]) for row in learning] == [7, 15, 30, 60, 90, 120]
    for rows, _, accuracy, _ in learning:
        assert accuracy == f"{id3.hold_out(path, int(rows), 2).accuracy:.1%}"
    assert (
        size[0][2] == f"{id3.hold_out(path, 120, 2, max_bytes=128).accuracy:.1%}" and int(size[0][0]) <= 128
    )
    assert size[-1][1:] == learning[-1][1:]

    for section, rows in (("learning", learning), ("size", size)):
        levels = page.locator(f"#{section} .level").evaluate_all("all => all.map(l => l.getBBox().y)")
        least = int(page.locator(f"#{section} svg text").first.text_content().rstrip("%"))
        dots = page.locator(f"#{section} circle").all()
        assert all(float(a.get_attribute("cx")) < float(b.get_attribute("cx")) for a, b in pairwise(dots))
        for dot, row in zip(dots, rows, strict=True):
            height = (levels[0] - float(dot.get_attribute("cy"))) / (levels[0] - levels[-1])
            assert least + height * (100 - least) == pytest.approx(float(row[2].rstrip("%")), abs=0.1)


def test_a_board_adds_its_heap_and_changes_no_score(report):
    page, facts = report("play_tennis", "--board", "virtual")
    assert "virtual board" in page.inner_text("#cost")
    heap = dict(table(page, "cost"))["Most heap in use, to read and train"]
    assert 10_000 < int(heap.removesuffix(" bytes").replace(",", "")) < 1 << 20
    here = json.loads(run("play_tennis", "--json").stdout)
    assert (facts["confusion"], facts["model_sha256"]) == (here["confusion"], here["model_sha256"])
    charts = [re.findall('points="[^"]+"', Path(each["report"]).read_text("utf-8")) for each in (facts, here)]
    assert len(charts[0]) >= 2 and charts[0] == charts[1]


def test_users_text_stays_text_and_fits_a_phone(report):
    names = ["<img src=x onerror=alert(1)>", "long" * 60, "</title><script>alert(2)</script>"]
    rows = [[f"a {text}", index % 2, text] for index, text in enumerate(HOSTILE)] * 3
    page, _ = report(write("a&amp;{{b}}.csv", [names, *rows]), "--algorithm", "id3")
    assert page.inner_text("h1") == f"Predicting {names[2]} from a&amp;{{{{b}}}}.csv"
    assert table(page, "confusion")[0][1:] == HOSTILE
    assert page.locator("img").count() == 0 and page.locator("script").count() == 1
    assert all(text in page.inner_text(part) for text in HOSTILE for part in ("#tree", "#rules"))
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_large_forest_is_cut_short_says_so_and_can_be_fitted_to_the_page(report, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_NODES", 40)
    monkeypatch.setattr(report_page, "MOST_RULES", 5)
    page, _ = report("iris", "--algorithm", "forest", "--trees", "4", "--folds", "2")
    assert 30 < page.locator("#tree .node").count() <= 40 and "nodes are shown" in page.inner_text("#tree")
    assert page.locator("#rules li").count() == 5 and "These are the first" in page.inner_text("#rules")
    page.set_viewport_size({"width": 360, "height": 640})
    fitted = page.locator("#tree svg").bounding_box()["width"]
    assert fitted < 360
    for _ in range(2):
        page.get_by_label("Zoom in").click()
    assert page.locator("#tree svg").bounding_box()["width"] > 1.9 * fitted
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_text("Fit the page").click()
    assert page.locator("#tree svg").bounding_box()["width"] == fitted


def test_folding_closes_up_the_picture_and_unfolding_restores_it(report):
    page, _ = report("penguins", "--algorithm", "cart", "--folds", "2")
    picture, shown = page.locator("#tree svg"), page.locator("#tree .node:visible")
    whole, count = picture.get_attribute("viewBox"), shown.count()
    page.locator('.node[data-node="0"]').click()
    assert shown.count() == 1 and picture.bounding_box()["height"] < 150
    page.keyboard.press("Enter")
    assert (picture.get_attribute("viewBox"), shown.count()) == (whole, count)
    page.get_by_label("Levels").fill("2")
    boxes = [node.bounding_box() for node in shown.all()]
    assert len(boxes) == 7
    for a, b in combinations(boxes, 2):
        assert any(
            a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at]
            for at, size in (("x", "width"), ("y", "height"))
        )


@pytest.mark.parametrize(
    "options", [{"algorithm": "id3", "bins": 4}, {"algorithm": "forest"}, {"algorithm": "boost"}]
)
def test_a_row_is_followed_to_the_models_own_answer(report, options):
    path = shipped.datasets()["penguins"]
    page, _ = report("penguins", "--folds", "2", *(f"--{name}={value}" for name, value in options.items()))
    tree = id3.train(id3.read_csv(path, bins=options.get("bins")), options["algorithm"])
    tree = id3.from_bytes(tree.to_bytes())  # a file may number the nodes anew
    lines = [*path.read_text().splitlines()[1::40], "Atlantis,?,18,,4000,MALE,2008,?", "?,?,?,?,?,?,?,?"]
    for line in lines:
        row = line.split(",")[:-1]
        page.get_by_label("A line of the data").fill(line)
        assert page.inner_text("[name=answer]") == tree.predict(row)
        marked = page.locator(".node.passed").evaluate_all("all => all.map(node => +node.dataset.node)")
        cells = model_rows.encode(tree, row)
        assert sorted(marked) == sorted(
            node.index for root in tree.roots for node in model_rows.path(tree, cells, root)
        )


def test_a_number_has_a_page_too(report):
    page, facts = report(
        "iris", "--label", "petal_width", "--folds", "2", "--algorithm", "forest", "--trees", "3"
    )
    assert page.locator("#headline dt + dd").first.text_content() == f"{facts['r2']:.3f}"
    tree = id3.train(id3.read_csv(shipped.datasets()["iris"], label="petal_width"), "forest", trees=3)
    page.get_by_label("A line of the data").fill("6.1,2.8,4.7,versicolor")
    assert float(page.inner_text("[name=answer]")) == tree.predict([6.1, 2.8, 4.7, "versicolor"])


def test_a_model_that_learns_nothing_is_called_so(report):
    page, facts = report(write("noise.csv", [["x", "y"]] + [[1, int(n % 5 == 0)] for n in range(50)]))
    assert facts["baseline"] == facts["accuracy"] == 0.8
    assert "no better than the baseline" in page.inner_text("#verdict")


def test_a_test_file_may_have_a_class_that_the_model_lacks(report):
    write("train.csv", [["size", "kind"], [1.5, "small"], [9, "large"]])
    write("test.csv", [["kind", "size"], ["small", 2], ["huge", 50]])
    page, facts = report("train.csv", "--test", "test.csv", "--algorithm", "cart")
    assert facts["accuracy"] == 0.5
    assert table(page, "classes")[2:] == [["large", "0", "0.0%", "n/a"], ["huge", "1", "n/a", "0.0%"]]


def test_a_pictures_text_fits_its_boxes(browser):
    page = browser.new_page()
    page.set_content("".join(render(tree, "svg").decode() for tree in every_kind_of_model().values()))
    spare = page.locator(".node text, .branch text").evaluate_all(
        """texts => texts.map(text => {
            const inner = text.getBBox(), outer = text.parentNode.querySelector("rect").getBBox();
            return Math.min(inner.x - outer.x, outer.x + outer.width - inner.x - inner.width);
        })"""
    )
    assert len(spare) > 500 and min(spare) >= 0


def test_the_default_name_replaces_an_earlier_report_and_nothing_else(tmp_path):
    page = tmp_path / "play_tennis-report.html"
    assert [run("play_tennis").exit_code for _ in range(2)] == [0, 0]
    page.write_text("mine")
    assert "name the page with -o" in run("play_tennis").stderr
    assert page.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["data.csv", "-o", "data.csv"], "is an input"),
        (["iris", "--test", "data.csv", "-o", "data.csv"], "is an input"),
        (["iris", "-o", "nowhere/page.html"], "there is no folder nowhere"),
        (["iris", "--test", "absent.csv"], "there is no such file"),
        (["iris", "--test", "data.csv", "--folds", "3"], "choose one"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, arguments, cause):
    (tmp_path / "data.csv").write_text("a,b\n1,x\n2,y\n")
    result = run(*arguments)
    assert result.exit_code and cause in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["a,b\n1,x\n2,y\n"]
