import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import functree as ft
from tests.tools.show.zoo import AWKWARD, KINDS, by_hand, chain, fan, named

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def boxes(source):
    """The text of each box that Graphviz draws, by its number."""
    run = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True)
    assert b"Error" not in run.stderr
    groups = ElementTree.fromstring(run.stdout).iterfind(".//{*}g[@class='node']")
    return {
        int(group.findtext("{*}title")): "\n".join(t.text for t in group.iterfind("{*}text"))
        for group in groups
    }


@needs_dot
def test_graphviz_draws_every_kind_of_node():
    for tree, _ in KINDS.values():
        assert len(boxes(ft.to_dot(tree))) == tree.size


@needs_dot
@pytest.mark.parametrize("text", [*AWKWARD, "ends in \\", "{a|b}"])
def test_text_appears_as_typed(text):
    drawn = boxes(ft.to_dot(named(text)[0])).values()
    assert f"{text} = {text}\n→ {text}\nweight 2, errors 0" in drawn


@needs_dot
def test_a_label_may_be_longer_than_graphviz_reads_at_once():
    levels = [f"level_{n}" for n in range(2500)]
    drawn = boxes(ft.to_dot(by_hand(ft.Levels("c", [levels, ["z\0"]]), "a", "b"), full=True))
    assert ", ".join(levels) in drawn[1].replace("\n", " ")
    assert drawn[2].startswith(r'c = "z\x00"')


@needs_dot
def test_a_wide_tree_runs_to_the_right():
    source = ft.to_dot(fan(20))
    assert "rankdir=LR" in source and "rankdir" not in ft.to_dot(fan(3))
    assert len(boxes(source)) == 21


def test_a_deep_tree_is_written_whole_unless_it_is_limited():
    assert ft.to_dot(chain()).count(" -> ") == 9998
    short = ft.to_dot(chain(), max_depth=2)
    assert short.count(" -> ") == 4 and "9,994 more nodes not shown" in short
