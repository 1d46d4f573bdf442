"""Check the code of the README and the manual with mypy: `python -m tests.manual_types`.

Each page becomes one module, with every line where it is on the page. The code is checked as a
user's would be: it need not be annotated, but the bodies of its functions are checked too.
"""

import sys
import tempfile
from pathlib import Path

from mypy import api

from tests.test_docs import BLOCK, PAGES, ROOT

OPTIONS = ["--config-file=", "--check-untyped-defs", "--follow-imports=silent"]
# pandas, scikit-learn and toolz ship no types.
OPTIONS += ["--ignore-missing-imports", f"--cache-dir={ROOT / '.mypy_cache/manual'}"]


def code_of(page):
    text, code = page.read_text("utf-8"), ""
    for block in BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


def main():
    with tempfile.TemporaryDirectory() as folder:
        pages = {Path(folder, f"page_{page.stem.replace('-', '_')}.py"): page for page in PAGES}
        for module, page in pages.items():
            module.write_text(code_of(page), "utf-8")
        report, failure, status = api.run([*OPTIONS, *map(str, pages)])
    for module, page in pages.items():
        report = report.replace(str(module), str(page.relative_to(ROOT)))
    print(report + failure, end="")
    return status


if __name__ == "__main__":
    sys.exit(main())
