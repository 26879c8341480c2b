#!/usr/bin/env python3
"""Holds src/ to its layout: no files that import each other in a circle, small folders, and one type to a name."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
MOST_ENTRIES = 12
IMPORT = re.compile(r"\buse\s+([^;]+);")
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")
TYPE = re.compile(r"^\s*(?:pub(?:\([^)]*\))? )?(?:struct|enum|trait) (\w+)", re.MULTILINE)


def is_test(path: Path) -> bool:
    return "tests" in path.relative_to(SOURCE).with_suffix("").parts


@cache
def code(file: Path) -> str:
    """Without comments and tests."""
    return re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]\nmod tests {")[0])


def paths(tree: str) -> Iterator[list[str]]:
    """`a::{b, c::{d, e as f}}` gives a::b, a::c::d and a::c::e as f."""
    innermost = re.compile(r"([\w:]*)\{([^{}]*)\}")
    while innermost.search(tree):
        tree = innermost.sub(lambda m: ",".join(m[1] + part.strip() for part in m[2].split(",") if part.strip()), tree)
    for path in tree.split(","):
        yield path.strip().removesuffix("::self").split("::")


def child(module: Path, name: str) -> Path | None:
    folder = module.parent if module.name in ("mod.rs", "lib.rs") else module.with_suffix("")
    return next((file for file in (folder / f"{name}.rs", folder / name / "mod.rs") if file.exists()), None)


def parent(module: Path) -> Path:
    folder = module.parent.parent if module.name == "mod.rs" else module.parent
    return folder / ("lib.rs" if folder == SOURCE else "mod.rs")


def definition(module: Path, path: list[str], is_first: bool = True) -> Path | None:
    """The file that defines what `path` names in `module`, through any re-exports; None for another crate's."""
    if not path:
        return module
    name = path[0].split(" as ")[0]
    step = {"crate": SOURCE / "lib.rs", "self": module}.get(name) or child(module, name)
    if step := parent(module) if name == "super" else step:
        return definition(step, path[1:], False)
    if is_first:
        return None
    for imported in (path for tree in IMPORT.findall(code(module)) for path in paths(tree)):
        if imported[-1].split(" as ")[-1] == name and len(imported) > 1:
            return definition(module, imported)
    return module


def imports(file: Path) -> set[Path]:
    text = re.sub(r"\bpub(\([^)]*\))? use [^;]+;", "", code(file))
    named = [path for tree in IMPORT.findall(text) for path in paths(tree)]
    text = IMPORT.sub("", text)
    named += [path.split("::") for path in INLINE_PATH.findall(text)]
    # `use super::cost;` or `mod cost;`, and then `cost::reading(…)`.
    modules = named + [[name] for name in re.findall(r"\bmod (\w+);", text)]
    named += [
        [*path, item] for path in modules for item in re.findall(rf"(?<![\w:]){re.escape(path[-1])}::(\w+)", text)
    ]
    return {found for path in named if (found := definition(file, path)) and found != file}


def faults() -> Iterator[str]:
    files = sorted(file for file in SOURCE.rglob("*.rs") if not is_test(file))
    graph = {file: imports(file) for file in files}
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            break
        except graphlib.CycleError as error:
            circle: list[Path] = error.args[1][::-1]
            yield "a circle: " + " -> ".join(str(file.relative_to(SOURCE)) for file in circle)
            graph[circle[0]].discard(circle[1])

    for folder in sorted({file.parent for file in files}):
        entries = [path for path in folder.iterdir() if path.stem not in ("mod", "lib", "main", "tests")]
        if folder != SOURCE and len(entries) > MOST_ENTRIES:
            yield f"{folder.relative_to(SOURCE)} holds {len(entries)} entries; group some"

    homes = defaultdict(list)
    # Stored formats repeat their names from version to version.
    for file in (file for file in files if not file.is_relative_to(SOURCE / "store" / "format")):
        for name in TYPE.findall(code(file)):
            homes[name].append(str(file.relative_to(SOURCE)))
    yield from (f"{name} is defined in {', '.join(found)}" for name, found in homes.items() if len(found) > 1)


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
