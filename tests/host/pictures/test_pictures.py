"""Pictures are read back by an XML parser, by Pillow and, where it is installed, by Graphviz."""

import io
import itertools
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from drawn_models import HOSTILE, awkward_model, chain, every_kind_of_model, trained
from PIL import Image, ImageColor
from random_models import boosted, regression
from sklearn.ensemble import RandomForestClassifier

import id3
from id3.model import nodes
from id3.model.compact import lean
from id3host import from_sklearn
from id3host.pictures import colours, png, render

SVG = "{http://www.w3.org/2000/svg}"
MODELS = every_kind_of_model()


def groups(picture, kind):
    return ElementTree.fromstring(picture).findall(f".//{SVG}g[@class='{kind}']")


def words(group):
    return [text.text for text in group.iter(SVG + "text")]


def tennis():
    return trained("play_tennis", algorithm="id3")


def test_the_textbook_tree_has_its_names_counts_and_branches():
    picture = render(tennis(), "svg")
    assert sorted(words(node) for node in groups(picture, "node")) == [
        ["Humidity", "3", "2"],
        ["No", "2 rows"],
        ["No", "3 rows"],
        ["Outlook", "5", "9"],
        ["Wind", "2", "3"],
        ["Yes", "2 rows"],
        ["Yes", "3 rows"],
        ["Yes", "4 rows"],
    ]
    branches = {words(branch)[0] for branch in groups(picture, "branch")}
    assert branches == {
        "= " + value for value in ["Sunny", "Overcast", "Rain", "High", "Normal", "Weak", "Strong"]
    }


def test_a_leaf_has_the_colour_that_the_legend_gives_its_class():
    picture = render(trained("penguins"), "svg")
    (legend,) = groups(picture, "legend")
    key = dict(zip(words(legend)[1:], [rect.get("fill") for rect in legend.iter(SVG + "rect")], strict=True))
    leaves = [node for node in groups(picture, "node") if words(node)[0] in key]
    assert {(words(leaf)[0], leaf.find(SVG + "rect").get("stroke")) for leaf in leaves} == set(key.items())
    assert len({colours.colour(index) for index in range(255)}) == 255


def test_the_models_cover_every_kind_of_node():
    kinds = {node.kind for tree in MODELS.values() for node, *_ in nodes.walk(tree)}
    assert kinds == set(range(6))


@pytest.mark.parametrize("name", MODELS)
def test_every_node_is_drawn_once_inside_the_picture_and_clear_of_the_others(name):
    tree = MODELS[name]
    root = ElementTree.fromstring(render(tree, "svg", numbered=True))
    boxes, numbers = [], []
    for drawn in root.findall(f"{SVG}g/{SVG}g[@transform]"):
        for group in drawn.findall(SVG + "g[@class]"):
            rect = {key: float(group.find(SVG + "rect").get(key, 0)) for key in ("x", "y", "width", "height")}
            shift = [map(float, re.findall(r"[-\d.]+", g.get("transform", "0 0"))) for g in (drawn, group)]
            x, y = map(sum, zip(*shift, (rect["x"], rect["y"]), strict=True))
            boxes.append((x, y, x + rect["width"], y + rect["height"]))
            if group.get("class") == "node":
                numbers.append(int(re.match(r"\[(\d+)\]", words(group)[0])[1]))
    assert sorted(numbers) == list(range(tree.node_count))
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= int(root.get("width")) and 0 <= top < bottom <= int(root.get("height"))
    for a, b in itertools.combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_hostile_text_stays_text():
    root = ElementTree.fromstring(render(awkward_model(), "svg"))
    assert {part.tag[len(SVG) :] for part in root.iter()} == {
        "svg",
        "title",
        "g",
        "rect",
        "text",
        "path",
        "circle",
    }
    text = "".join(root.itertext())
    assert all(hostile in text for hostile in HOSTILE)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("name", MODELS)
def test_graphviz_reads_the_same_tree(name):
    tree = MODELS[name]
    done = subprocess.run(["dot", "-Tjson"], input=render(tree, "dot"), capture_output=True, check=True)
    graph = json.loads(done.stdout)
    names = {part["_gvid"]: part["name"] for part in graph["objects"]}
    edges = {(int(names[edge["tail"]]), int(names[edge["head"]])) for edge in graph.get("edges", ())}
    walked = [step for root in tree.roots for step in nodes.walk(tree, root)]
    assert edges == {(parent.index, node.index) for node, _, parent, _ in walked if parent}
    if name == "awkward":
        drawn = {step.get("text") for part in graph["objects"] for step in part["_ldraw_"]}
        assert drawn >= set(HOSTILE)


def test_png_shows_each_class_and_its_text_with_no_system_fonts(monkeypatch):
    draw = png.svg_to_bytes
    monkeypatch.setattr(png, "svg_to_bytes", lambda *a, **k: draw(*a, **k, skip_system_fonts=True))
    image = Image.open(io.BytesIO(render(tennis(), "png"))).convert("RGB")
    areas = {rgb: count for count, rgb in image.getcolors(1 << 16)}
    for colour in (colours.tint(0), colours.tint(1), colours.INK):
        assert areas[ImageColor.getrgb(colour)] > 1000


def test_a_tree_deeper_than_the_stack_is_drawn():
    tree = chain(1500)
    assert len(groups(render(tree, "svg"), "node")) == tree.node_count
    assert render(tree, "dot").count(b" -> ") == tree.node_count - 1


def test_png_folds_a_tree_to_stay_within_its_limits(monkeypatch):
    monkeypatch.setattr(png, "MOST_PIXELS", 1_000_000)
    image = Image.open(io.BytesIO(render(chain(1500), "png")))
    assert 250_000 < image.width * image.height <= 1_000_000


@pytest.mark.parametrize("most", [1, 2, 10, 40])
def test_folding_accounts_for_every_node(most):
    tree = MODELS["large"]
    picture = render(tree, "svg", most_nodes=most)
    shown = len(groups(picture, "node"))
    hidden = sum(map(int, re.findall(rb">(\d+) more nodes<", picture)))
    assert most - 2 < shown <= most and shown + hidden == tree.node_count
    assert f"{shown} of {tree.node_count} nodes are shown".encode() in picture


def test_a_saved_model_gives_the_same_picture():
    tree = MODELS["forest"]
    assert render(id3.from_bytes(tree.to_bytes()), "svg") == render(tree, "svg")
    assert b"Tree 3 of 3" in render(tree, "svg")


def test_a_forest_from_scikit_learn_shows_shares_and_no_rows():
    forest = RandomForestClassifier(2, bootstrap=False).fit([[0], [0], [0], [1]], ["a", "a", "a", "b"])
    drawn = [words(node) for node in groups(render(from_sklearn(forest), "svg"), "node")]
    assert drawn == [["x0", "75%", "25%"], ["a", "100%"], ["b", "100%"]] * 2


def test_bad_options_are_named():
    with pytest.raises(ValueError, match="dot, svg or png, not 'gif'"):
        render(tennis(), "gif")
    with pytest.raises(ValueError, match="most_nodes must be 1 or more"):
        render(tennis(), "svg", most_nodes=0)


@pytest.mark.parametrize("model", [boosted(1), regression(2), regression(3, 2), lean(MODELS["subsets"])])
def test_leaves_say_what_the_text_does_in_models_of_values_or_without_counts(model):
    picture = render(model, "svg")
    drawn = groups(picture, "node")
    leaves = [line.rpartition(" : ")[2] for line in model.lines() if " : " in line]
    titles = [words(node)[0] for node in drawn if node.find(SVG + "rect").get("fill") != "white"]
    assert sorted(titles) == sorted(leaves) and len(drawn) == model.node_count
    assert b"dasharray" not in picture and b"0 rows" not in picture
    assert render(model, "dot").count(b" -> ") == model.node_count - len(model.roots)
