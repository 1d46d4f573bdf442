"""Running the real rpart."""

import json
import subprocess
from pathlib import Path


def run(jobs):
    """Fit each `(declaration, table, controls)`; the controls are those of `rpart.control`."""
    keys = ("target", "classes", "weight_column", "columns")
    sent = [
        {key: declaration[key] for key in keys} | {"table": table, "controls": controls}
        for declaration, table, controls in jobs
    ]
    command = ["Rscript", Path(__file__).with_name("driver.R")]
    fits = json.loads(subprocess.check_output(command, input=json.dumps(sent), encoding="utf-8"))
    return [_read(fit, declaration) for fit, (declaration, *_) in zip(fits, jobs, strict=True)]


def _read(fit, declaration):
    classes, nodes = declaration["classes"], iter(fit["nodes"])
    splits = zip(fit["directions"], map(float, fit["indices"]), strict=True)

    def value(number):
        return classes[int(number) - 1] if classes and number else number

    def subtree():  # rpart lists its nodes, and their splits, in preorder.
        node = next(nodes)
        sizes = {key: node[key] for key in ("weight", "n", "risk")}
        if node["var"] == "<leaf>":
            return {"value": value(node["value"]), **sizes}
        column = declaration["columns"][int(node["var"][1:]) - 1]
        (direction, index), *_ = [next(splits) for _ in range(1 + node["others"])]
        if column["kind"] == "numeric":
            test, swap = {"threshold": index}, direction > 0
        else:
            levels = column["levels"]
            sides = fit["sides"][int(index) - 1][: len(levels)]  # 1 is left, 2 absent, 3 right.
            swap = next(side for side in sides if side != 2) == 3
            test = {
                name: [level for level, side in zip(levels, sides, strict=True) if side == code]
                for name, code in zip(("left", "right"), (3, 1) if swap else (1, 3), strict=True)
            }
        children = [subtree(), subtree()][:: -1 if swap else 1]
        return {"attribute": column["name"], **test, **sizes, "children": children}

    names = ("cp", "nsplit", "rel_error")
    return {
        "tree": subtree(),
        "cptable": [dict(zip(names, row, strict=True)) for row in fit["cptable"]],
        "fitted": [*map(value, fit["fitted"])],
    }
