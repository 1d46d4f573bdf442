"""Recording the programs' results afresh from the CSV files. No tree here is ours."""

import json
import math

from tests import references
from tests.reference import rpart, weka


def j48_results(declaration, table):
    options = declaration["options"]
    jobs = [(declaration, table, each) for each in options.values()]
    features = [table[column["name"]] for column in declaration["columns"]]
    complete = [
        None not in row for row in zip(table[declaration["target"]], *features, strict=True)
    ]
    if nominal := all(column["kind"] == "nominal" for column in declaration["columns"]):
        rows = {
            name: [cell for cell, keep in zip(cells, complete, strict=True) if keep]
            for name, cells in table.items()
        }
        jobs.append((declaration, rows, None))
    fits = dict(zip([*options, "id3"], weka.run(jobs), strict=False))
    results = {
        "trees": {key: fits[key]["tree"] for key in options},
        "probabilities": [
            [float(f"{p:.6g}") for p in row] for row in fits["default"]["probabilities"]
        ],
    }
    if nominal:
        results["id3" if all(complete) else "id3_complete_rows"] = fits["id3"]["tree"]
    return results


def rpart_results(declaration, table):
    controls = declaration["controls"]
    # A negative cp keeps even the splits that lower no risk.
    fit, grown = rpart.run([(declaration, table, controls | {"cp": cp}) for cp in (0, -1)])
    links = weakest_links(fit["tree"])
    return {key: fit[key] for key in ("tree", "cptable", "fitted")} | {
        "root_risk": fit["tree"]["risk"],
        "grown_tree": grown["tree"],
        "weakest_link": links,
        "reachable": declaration["reachable"] | {"cptable": agree(fit["cptable"], links)},
    }


def weakest_links(tree):
    """Breiman's sequence by its definition: measure every link, cut the weakest, start again."""

    def leaves(node):
        return [x for child in node.get("children", ()) for x in leaves(child)] or [node]

    def risk(node):
        return math.fsum(leaf["risk"] for leaf in leaves(node))

    def strength(split):
        saved = split["risk"] - risk(split)
        return saved / (len(leaves(split)) - 1) if saved > 1e-9 * split["risk"] else 0.0

    def weakest(node):
        if "children" not in node:
            return math.inf
        return min(strength(node), *map(weakest, node["children"]))

    def cut(node, alpha):
        if "children" not in node or strength(node) <= alpha * (1 + 1e-9):
            return {"risk": node["risk"]}
        return node | {"children": [cut(child, alpha) for child in node["children"]]}

    rows, alpha, root = [], 0.0, tree["risk"]
    while alpha < math.inf:
        tree = cut(tree, alpha)
        splits = len(leaves(tree)) - 1
        rows.append({"cp": alpha / root, "nsplit": splits, "rel_error": risk(tree) / root})
        alpha = weakest(tree)
    return rows[::-1]


def agree(a, b):
    """Whether two JSON values are equal, with numbers to a relative 1e-12."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(agree(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(agree, a, b))
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-12)
    return a == b


def regenerate(*, write):
    """Say which recorded fields the programs do not give again, and count them. Or replace them."""
    stale = 0
    for program, names, results_of in (
        ("j48", references.J48, j48_results),
        ("rpart", references.RPART, rpart_results),
    ):
        for name in names:
            recorded, table = references.load(program, name)
            fresh = results_of(recorded, table)
            changed = {key: new for key, new in fresh.items() if not agree(new, recorded.get(key))}
            print(f"{program}/{name}:", f"differs in {', '.join(changed)}" if changed else "same")
            stale += len(changed)
            if write and changed:
                fields = (recorded | changed).items()
                text = ",\n".join(f"{json.dumps(key)}: {json.dumps(x)}" for key, x in fields)
                (references.FOLDER / program / f"{name}.json").write_text(f"{{\n{text}\n}}\n")
    return 0 if write else stale
