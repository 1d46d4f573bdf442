"""Running the real rpart."""

import json
import subprocess
from pathlib import Path


def run(jobs):
    """Fit each `(declaration, table, controls)`; the controls are those of `rpart.control`.

    Weights are always passed, so rpart keeps a row whose columns are all empty.
    """
    keys = ("target", "classes", "weight_column", "columns")
    sent = [
        {key: declaration[key] for key in keys} | {"table": table, "controls": controls}
        for declaration, table, controls in jobs
    ]
    command = ["Rscript", Path(__file__).with_name("driver.R")]
    fits = json.loads(subprocess.check_output(command, input=json.dumps(sent), encoding="utf-8"))
    return [_read(fit, job[0], job[2]) for fit, job in zip(fits, jobs, strict=True)]


def _read(fit, declaration, controls):
    classes, nodes = declaration["classes"], iter(fit["nodes"])
    columns = {f"x{at + 1}": column for at, column in enumerate(declaration["columns"])}
    keys = ("names", "directions", "indices", "counts", "scores", "adjusted")
    rows = zip(*(fit[key] for key in keys), strict=True)
    splits = (dict(zip(keys, row, strict=True)) for row in rows)

    def value(number):
        return classes[int(number) - 1] if classes and number else number

    def test_of(split, swap):
        """`swap` says that our first child is rpart's right one."""
        column, index = columns[split["names"]], float(split["indices"])
        if column["kind"] == "numeric":
            below = "left" if (split["directions"] > 0) == swap else "right"
            return {"attribute": column["name"], "threshold": index, "below": below}
        sides = fit["sides"][int(index) - 1]  # 1 is left, 2 absent, 3 right.
        return {"attribute": column["name"]} | {
            name: [x for x, side in zip(column["levels"], sides, strict=False) if side == code]
            for name, code in zip(("left", "right"), (3, 1) if swap else (1, 3), strict=True)
        }

    def subtree():  # rpart lists its nodes, and their splits, in preorder.
        node = next(nodes)
        sizes = {key: node[key] for key in ("weight", "n", "risk")}
        if node["var"] == "<leaf>":
            return {"value": value(node["value"]), **sizes}
        primary, *others = [next(splits) for _ in range(1 + node["others"])]
        if columns[node["var"]]["kind"] == "numeric":
            swap = primary["directions"] > 0
        else:
            swap = next(x for x in fit["sides"][int(primary["indices"]) - 1] if x != 2) == 3
        test = {key: each for key, each in test_of(primary, swap).items() if key != "below"}
        if controls["maxsurrogate"]:
            test["value"], test["known"] = value(node["value"]), primary["counts"]
            test["decrease"] = primary["scores"] * (1 if classes else node["risk"])
            test["surrogates"] = [
                test_of(x, swap)
                | {"agreement": x["scores"], "adjusted": x["adjusted"], "routed": x["counts"]}
                for x in others
            ]
        return {**test, **sizes, "children": [subtree(), subtree()][:: -1 if swap else 1]}

    names = ("cp", "nsplit", "rel_error")
    return {
        "tree": subtree(),
        "cptable": [dict(zip(names, row, strict=True)) for row in fit["cptable"]],
        # With surrogates, rpart can place a row otherwise in prediction than it did in training.
        "fitted": [*map(value, fit["placed" if controls["maxsurrogate"] else "fitted"])],
        "importance": {columns[x]["name"]: each for x, (each,) in dict(fit["importance"]).items()},
    }
