"""Kernels are kept on disk, are renewed when they must be, and survive a faulty cache."""

import importlib
import logging
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core.registry import cpu_target

import functree as ft

FILES = {
    "__init__": "",
    "numbers": "SCALE = 2\nSHIFT = 3\nFACTOR = 5\n",
    "unused": "NUMBER = 7\n",
    "plain": """
from sample.numbers import FACTOR
def times(x): return FACTOR * x
""",
    "extension": """
import numba
from numba.extending import intrinsic, overload_attribute
class Field:
    def __init__(self, offset): self.offset = offset
class Layout:
    first = Field(0)
@intrinsic
def offset(_):
    number = Layout.first.offset
    return numba.int64(), lambda context, *_: context.get_constant(numba.int64, number)
@overload_attribute(numba.types.Integer, "not_called_by_name")
def attribute(x): return lambda x: 10
""",
    "decorators": """
import numba
def registered(function): return numba.extending.register_jitable(fastmath=False)(function)
""",
    "inner": """
from numba.extending import register_jitable
from functree.engine.compiler.jit import inlined
from sample import numbers
from sample.extension import offset
from sample.plain import times
from sample.decorators import registered
@registered
def same(x: int): return x
register_jitable(times)
@inlined
def shifted(x): return times(same(x)) + numbers.SHIFT + offset()
""",
    "outer": """
from functree.engine.compiler.jit import entry
from sample.inner import shifted
from sample.numbers import SCALE
@entry
def answer(x): return SCALE * shifted(x)
""",
}


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """A folder with a kernel that reaches into other files, and an empty cache."""
    folder = tmp_path / "sample"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    numba.config.reload_config()
    yield folder
    monkeypatch.undo()
    numba.config.reload_config()


@pytest.fixture
def run(package, caplog):
    """Import the package afresh, and give its kernel's answer and whether it was compiled."""

    def run():
        caplog.set_level(logging.INFO, "functree")
        caplog.clear()
        try:
            importlib.import_module("sample.unused")
            answer = importlib.import_module("sample.outer").answer
            assert answer(1) == answer(1)
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
                del sys.modules[name]
        return answer(1), caplog.text.count("Compiling the kernel 'answer'")

    return run


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_a_kernel_is_compiled_and_announced_once(run):
    assert run() == (16, 1)
    assert run() == (16, 0)


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("numbers", "SCALE = 2", "SCALE = 4", (32, 1)),
        ("numbers", "SHIFT = 3", "SHIFT = 4", (18, 1)),
        ("numbers", "FACTOR = 5", "FACTOR = 4", (14, 1)),
        ("plain", "FACTOR * x", "FACTOR + x", (18, 1)),
        ("inner", "+ numbers", "- numbers", (4, 1)),
        ("extension", "Field(0)", "Field(1)", (18, 1)),
        ("extension", "x: 10", "x: 11", (16, 1)),
        ("decorators", "False", "True", (16, 1)),
        ("inner", "x: int", "x: float", (16, 1)),
        ("unused", "7", "8", (16, 0)),
    ],
)
def test_it_is_renewed_when_a_file_that_is_compiled_in_changes(
    package, run, file, old, new, expected
):
    run()
    edit(package / f"{file}.py", old, new)
    assert run() == expected


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_file_that_was_cut_short_is_written_again(tmp_path, run, share):
    run()
    (file,) = tmp_path.rglob("*.kernel")
    os.truncate(file, int(share * file.stat().st_size))
    assert run() == (16, 1)
    assert run() == (16, 0)


def test_a_file_that_cannot_be_opened_is_named(tmp_path, run, caplog):
    run()
    (file,) = tmp_path.rglob("*.kernel")
    file.unlink()
    file.mkdir()  # Permissions would not stop a test that runs as root.
    assert run() == (16, 1)
    assert file.name in caplog.text


def test_each_processor_has_a_file_of_its_own(tmp_path, run, monkeypatch):
    run()
    codegen = cpu_target.target_context.codegen()
    system, _, features = codegen.magic_tuple()
    with monkeypatch.context() as patch:
        patch.setattr(codegen, "magic_tuple", lambda: (system, "another", features))
        assert run() == (16, 1)
    assert run() == (16, 0)
    assert len(list(tmp_path.rglob("*.kernel"))) == 2


@pytest.mark.parametrize(("ahead", "later"), [("", ""), ("", "mine"), ("image", "image")])
def test_what_was_compiled_ahead_serves_a_user_who_cannot_write_there(
    tmp_path, run, monkeypatch, ahead, later
):
    def set_folder(name):
        monkeypatch.setenv("NUMBA_CACHE_DIR", name and str(tmp_path / name))
        numba.config.reload_config()

    set_folder(ahead)
    assert run() == (16, 1)
    (file,) = tmp_path.rglob("*.kernel")
    ordinary = tmp_path / "ordinary"
    ordinary.touch()
    assert file.stat().st_mode == ordinary.stat().st_mode  # So other users may read it.

    # Permissions would not stop a test that runs as root.
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path) != file.parent)
    set_folder(later)
    assert run() == (16, 0)
    assert list(tmp_path.rglob("*.kernel")) == [file]


def test_with_no_writable_folder_it_compiles_in_memory_and_says_so_on_stderr(package, tmp_path):
    blocked = package / "__pycache__"
    blocked.touch()  # No folder can be made at or below a file.
    settings = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    settings["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(Path(ft.__file__).parents[1])])
    code = "from sample.outer import answer; print(answer(1))"
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | settings
    )
    assert done.stdout == "16\n"
    assert "compiling its kernels" in done.stderr
    assert "NUMBA_CACHE_DIR" in done.stderr


@pytest.mark.parametrize(("level", "notices"), [("NOTSET", 1), ("ERROR", 0)])
def test_the_notice_comes_once_and_logging_can_silence_it(package, tmp_path, level, notices):
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    settings["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(Path(ft.__file__).parents[1])])
    code = f"""
import logging
logging.getLogger("functree").setLevel("{level}")
from sample.outer import answer
answer(1), answer(1.5)
"""
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | settings
    )
    assert len(list(tmp_path.rglob("*.kernel"))) == 2
    assert done.stderr.count("is compiling") == notices
