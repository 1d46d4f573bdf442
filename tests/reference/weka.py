"""Running the real Weka."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")


def run(jobs):
    """Fit each `(declaration, table, options)`, with J48 or, if options is None, with Id3."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for number, (declaration, table, options) in enumerate(jobs):
            path = Path(folder, f"{number}.arff")
            path.write_text(_arff(declaration, table))
            keys = ("confidence", "min_leaf", "prune", "raising")
            settings = ["id3"] if options is None else ["j48", *(options[key] for key in keys)]
            lines.append("\t".join(map(str, [path, *settings])) + "\n")
        command = ["java", "-cp", JAR, Path(__file__).with_name("Driver.java")]
        output = subprocess.check_output(command, input="".join(lines), encoding="utf-8")
    results = map(json.loads, output.splitlines())
    return [
        result | {"tree": _named(result["tree"], declaration)}
        for result, (declaration, *_) in zip(results, jobs, strict=True)
    ]


def _arff(declaration, table):
    """Columns and levels go by number, so that nothing needs quoting."""
    target = {"name": declaration["target"], "levels": declaration["classes"]}
    lines, columns = ["@relation table"], []
    for at, column in enumerate([*declaration["columns"], target]):
        cells, kind = table[column["name"]], "numeric"
        if levels := column.get("levels"):
            cells = [None if cell is None else levels.index(cell) for cell in cells]
            kind = "{" + ",".join(map(str, range(len(levels)))) + "}"
        lines.append(f"@attribute a{at} {kind}")
        columns.append(["?" if cell is None else repr(cell) for cell in cells])
    if declaration["weight_column"]:
        columns.append([f"{{{weight!r}}}" for weight in table[declaration["weight_column"]]])
    return "\n".join([*lines, "@data", *map(",".join, zip(*columns, strict=True)), ""])


def _named(node, declaration):
    if "children" not in node:
        code = node["label"]
        return node | {"label": None if code is None else declaration["classes"][code]}
    column = declaration["columns"][node["attribute"]]
    test = {"values": column["levels"]} if "levels" in column else {"threshold": node["threshold"]}
    children = [_named(child, declaration) for child in node["children"]]
    return {"attribute": column["name"], **test, "children": children}
