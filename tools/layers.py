#!/usr/bin/env python3
"""Checks that a crate's files import no circle, and that the translator's back half does not see SASS."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# In these, one type has its methods in several files, which therefore refer to each other.
EXEMPT = {"cache", "compiler", "dataset", "memory", "port", "sass", "translate", "verify", "witness"}
# A row is given its call, which knows its library, which lists the rows.
EXEMPT |= {"library"}

# The folders of the translator that see only the IR.
BACK_HALF = ("ir", "passes", "llvm")

Module = tuple[str, ...]


def leaves(tree: str) -> Iterator[str]:
    """The paths in the tree of a `use`: `a::{b, c::d}` gives `a::b` and `a::c::d`."""
    prefixes = [""]
    for name, mark in re.findall(r"([^{},]*)([{},]|$)", re.sub(r"\s+as\s+\w+|\s+", "", tree)):
        if mark == "{":
            prefixes.append(prefixes[-1] + name)
        elif name:
            yield prefixes[-1] + name
        if mark == "}":
            prefixes.pop()


class Crate:
    def __init__(self, sources: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in sorted(sources.rglob("*.rs")):
            *folders, stem = file.relative_to(sources).with_suffix("").parts
            module = tuple(folders) if stem in ("mod", "lib", "main") else (*folders, stem)
            without_tests = file.read_text().split("#[cfg(test)]\nmod tests {")[0]
            self.code[module] = re.sub(r"//.*", "", without_tests)

    def absolute(self, module: Module, path: str) -> Module | None:
        """A path from the crate's root, unless it leads out of the crate."""
        first, *rest = path.split("::")
        if first in ("crate", "$crate"):
            return tuple(rest)
        if first == "self":
            return (*module, *rest)
        if first == "super":
            return self.absolute(module[:-1], "::".join(rest if rest[:1] == ["super"] else ["self", *rest]))
        return (*module, first, *rest) if (*module, first) in self.code else None

    def uses(self, module: Module, *, public: bool) -> list[Module]:
        found = re.findall(r"\b(pub(?:\(\w+\))? )?use\s+([\w$]+::[^;]+);", self.code[module])
        paths = (path for is_public, tree in found if bool(is_public) == public for path in leaves(tree))
        return [whole for path in paths if (whole := self.absolute(module, path)) is not None]

    def home(self, path: Module) -> Module:
        """The file that defines what a path names, through any re-exports."""
        module = next(path[:length] for length in range(len(path), -1, -1) if path[:length] in self.code)
        for name in path[len(module) :][:1]:
            for used in self.uses(module, public=True) + self.uses(module, public=False):
                if used[-1] == name and used != path:
                    return self.home(used)
                definition = rf"(struct|enum|trait|type|const|fn|static) {re.escape(name)}\b"
                if used[-1] == "*" and re.search(definition, self.code[self.home(used[:-1])]):
                    return self.home(used[:-1])
        return module

    def imports(self, module: Module) -> set[Module]:
        """The files that a file needs. To declare or re-export another is not to need it."""
        body = re.sub(r"\buse\s+[^;]+;", "", self.code[module])
        named = (self.absolute(module, path) for path in re.findall(r"(?<![:\w])\w+(?:::\w+)+", body))
        paths = self.uses(module, public=False) + [path for path in named if path is not None]
        return {self.home(path) for path in paths} - {module}


def spelt(module: Module) -> str:
    return "::".join(module) or "lib"


def faults() -> Iterator[str]:
    for folder in sorted((ROOT / "crates").iterdir()):
        if folder.name in EXEMPT:
            continue
        crate = Crate(folder / "src")
        try:
            TopologicalSorter({module: crate.imports(module) for module in crate.code}).prepare()
        except CycleError as error:
            yield f"{folder.name} has a circle of imports: {' -> '.join(map(spelt, reversed(error.args[1])))}"

    translator = Crate(ROOT / "crates/translate/src")
    for module, code in translator.code.items():
        if not module or module[0] not in BACK_HALF or module[-1] == "file_tests":
            continue
        if "redden_sass" in code or any(other[:1] == ("lift",) for other in translator.imports(module)):
            yield f"translate::{spelt(module)} imports SASS or the lifter"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
