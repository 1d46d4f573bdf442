import re
from html.parser import HTMLParser

import pytest

import functree as ft
from functree.tools.show.colours import PALETTE
from tests.tools.show.zoo import AWKWARD, KINDS, bush, chain, each_kind, fan, named


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.stack, self.deepest, self.text = [], [], 0, ""
        self.indents = []  # For each leaf, how many elements that indent by default it lies in.
        self.feed(source)
        assert not self.stack

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.stack.append(tag)
        if tag == "b":
            self.indents.append(self.stack.count("ul"))
        self.deepest = max(self.deepest, len(self.stack))

    def handle_endtag(self, tag):
        assert self.stack.pop() == tag

    def handle_data(self, data):
        self.text += data * (self.stack[-1] != "style")

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


@each_kind
def test_each_split_folds_and_each_leaf_speaks(tree, data):
    page = Page(tree._repr_html_())
    assert len(page.all("b")) == len(ft.leaves(tree))
    assert len(page.all("details")) == tree.size - len(ft.leaves(tree))
    assert not page.all("script") and "Showing" not in page.text


@pytest.mark.parametrize("text", [*AWKWARD, "</div><b>"])
def test_text_appears_as_typed(text):
    page = Page(ft.to_html(named(text)[0]))
    assert f"{text} = {text} → {text} " in page.text
    assert f"{text}: 2" in [bar.get("title") for bar in page.all("i")]
    assert "mathjax_ignore" in page.all("div")[0]["class"]


def test_a_bar_gives_the_class_proportions():
    stripes = Page(ft.to_html(ft.Leaf.from_counts({"a": 1, "b": 3}))).all("u")[-2:]
    assert [stripe["style"] for stripe in stripes] == [
        f"border-left:14px solid {PALETTE[0]}",
        f"border-left:42px solid {PALETTE[1]}",
    ]


def test_a_regression_bar_runs_from_the_least_prediction_to_the_greatest():
    page = ft.to_html(KINDS["regression by hand"][0])
    bars = re.findall("<i .*?</i>", page)
    assert [re.findall(rf"(\d+)px solid {PALETTE[0]}", x) for x in bars] == [["28"], [], ["56"]]


def test_a_large_tree_is_light_and_says_what_it_leaves_out():
    source = ft.to_html(bush())
    page = Page(source)
    assert len(source) < 600_000 and "more nodes not shown" in page.text
    assert "Showing 1,999 of 10,239 nodes" in page.text
    assert sum("open" in details for details in page.all("details")) < 40


def test_the_limit_can_be_lifted():
    assert len(Page(ft.to_html(chain(30), max_nodes=9)).all("b")) == 4
    assert len(Page(ft.to_html(chain(30), max_nodes=None)).all("b")) == 31


def test_a_deep_tree_stays_within_what_browsers_nest():
    page = Page(ft.to_html(chain(), max_depth=5000, max_nodes=None))
    assert page.deepest < 256
    assert "9,598 more nodes not shown" in page.text and "stops at depth 200" in page.text


def test_many_classes_keep_the_key_and_the_bars_short():
    page = Page(ft.to_html(fan(100)))
    assert "and 76 more" in page.text
    assert page.all("i")[24]["title"].endswith("7: 1, 92 more")


def test_it_is_still_a_tree_without_its_style_sheet():
    tree, _ = KINDS["cart"]
    page = Page(re.sub("<style>.*</style>", "", ft.to_html(tree), flags=re.S))
    assert page.indents == [len(path) for path, node in ft.paths(tree) if not node.children]
    assert all(stripe["style"].startswith("border-left:") for stripe in page.all("u"))
