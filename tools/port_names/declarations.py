"""What a set of C headers declares: enough of a parser for the preprocessed text of an API."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\w+|\S')
CLOSERS = {"(": ")", "[": "]", "{": "}"}
ATTRIBUTES = {"__attribute__", "__declspec", "alignas", "__align__"}


class Kind(Enum):
    FUNCTION = 1
    TYPE = 2
    CONSTANT = 3


@dataclass(frozen=True)
class Signature:
    parameters: tuple[tuple[str, ...], ...]
    optional: int
    names: tuple[str, ...] = field(default=(), compare=False)
    """Of the parameters. One that has none has an empty one."""
    result: tuple[str, ...] = field(default=(), compare=False)


@dataclass
class Declaration:
    name: str
    kind: Kind
    file: Path
    signatures: list[Signature] = field(default_factory=list)
    alias_of: str | None = None
    role: str | None = None
    """Of a type, whether it is an enum or a struct. Of an enumerator, its type."""

    def counts(self) -> set[int]:
        """The numbers of arguments that some overload takes."""
        return {len(s.parameters) - omitted for s in self.signatures for omitted in range(s.optional + 1)}


@dataclass
class Group:
    """The tokens between a pair of brackets."""

    opener: str
    items: list["str | Group"]


Items = list[str | Group]


def nest(tokens: Iterator[str], closer: str | None = None) -> Items:
    items: Items = []
    for token in tokens:
        if token == closer:
            break
        item = Group(token, nest(tokens, CLOSERS[token])) if token in CLOSERS else token
        if items and isinstance(items[-1], str) and items[-1] in ATTRIBUTES:
            items.pop()
        else:
            items.append(item)
    return items


def is_group(item: str | Group, opener: str) -> bool:
    return isinstance(item, Group) and item.opener == opener


def split(items: Items, has_templates: bool = True) -> list[Items]:
    parts: list[Items] = [[]]
    angles = 0
    for item in items:
        angles += (item == "<") - (item == ">")
        if item == "," and (angles <= 0 or not has_templates):
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if part]


def words(items: Items) -> list[str]:
    return [item for item in items if isinstance(item, str) and item.isidentifier()]


def signature(group: Group, result: Items) -> Signature:
    parts = [part for part in split(group.items) if part != ["void"]]
    types, names = [], []
    for part in parts:
        declared = part[: part.index("=")] if "=" in part else part
        spelt = ["*" if isinstance(item, Group) else item for item in declared]
        spelt = [word for word in spelt if word not in ("const", "struct", "enum", "union", "__restrict__")]
        named = [word for word in spelt if word.isidentifier()]
        has_name = len(named) > 1 and named[-1] not in ("int", "long", "char", "short")
        names.append(spelt.pop(len(spelt) - 1 - spelt[::-1].index(named[-1])) if has_name else "")
        types.append(tuple(spelt))
    given = tuple(item for item in result if isinstance(item, str))
    return Signature(tuple(types), sum("=" in part for part in parts), tuple(names), given)


class Headers:
    """The declarations that including `headers` makes in files under `folders`."""

    def __init__(self, headers: Sequence[str], folders: Sequence[Path], flags: Sequence[str] = ()) -> None:
        self.declared: dict[str, Declaration] = {}
        self._file = Path()
        text = subprocess.check_output(
            ["clang-19", "-E", "-dD", "-w", "-xc++", *flags, *(f"-I{folder}" for folder in folders), "-"],
            input="".join(f"#include <{header}>\n" for header in headers),
            text=True,
        )
        self._scope(nest(self._tokens(text, folders)))
        for declaration in self.declared.values():
            target = self.declared.get(declaration.alias_of or "")
            if target and declaration.kind is Kind.CONSTANT:
                declaration.kind, declaration.signatures = target.kind, target.signatures

    def _tokens(self, text: str, folders: Sequence[Path]) -> Iterator[str]:
        """The tokens of the wanted files, each file's after `@` and its path. Notes macros on the way."""
        wanted = False
        for line in text.splitlines():
            if marker := re.match(r'# \d+ "(.*)"', line):
                self._file = Path(marker[1])
                if wanted := any(self._file.is_relative_to(folder) for folder in folders):
                    yield f"@{self._file}"
            elif wanted and (macro := re.match(r"#define (\w+)(\(?)(.*)", line)):
                if macro[3].strip():
                    declaration = self._add(macro[1], Kind.FUNCTION if macro[2] else Kind.CONSTANT)
                    alias = re.fullmatch(r"\s*(?:\w+\()?(\w+)\)?\s*", macro[3])
                    declaration.alias_of = alias[1] if alias and not macro[2] else None
            elif wanted and not line.startswith("#"):
                yield from TOKEN.findall(line)

    def _add(self, name: str, kind: Kind) -> Declaration:
        return self.declared.setdefault(name, Declaration(name, kind, self._file))

    def _without_markers(self, items: Items) -> Items:
        return [item for item in items if not (isinstance(item, str) and item.startswith("@"))]

    def _scope(self, items: Items) -> None:
        statement: Items = []
        for item in items:
            if isinstance(item, str) and item.startswith("@"):
                self._file = Path(item[1:])
            elif isinstance(item, Group) and item.opener == "{" and statement[-2:-1] == ["extern"]:
                self._scope(item.items)
                statement = []
            elif is_group(item, "{") and "namespace" in statement:
                statement = []
            elif item == ";" or (is_group(item, "{") and any(is_group(part, "(") for part in statement)):
                self._statement(statement)
                statement = []
            else:
                statement.append(item)

    def _statement(self, items: Items) -> None:
        role = next((word for word in words(items) if word in ("enum", "struct", "union")), None)
        for at, item in enumerate(items):
            if isinstance(item, Group) and item.opener == "{":
                tag = [word for word in words(items[:at])[-1:] if word != role]
                if tag:
                    self._add(tag[0], Kind.TYPE).role = role
                if "enum" in items[:at]:
                    owner = next(iter(words(items[at:]) + tag), "an unnamed enum")
                    for enumerator in split(self._without_markers(item.items), has_templates=False):
                        self._add(words(enumerator)[0], Kind.CONSTANT).role = owner
        call = next((item for item in items if isinstance(item, Group) and item.opener == "("), None)
        if "typedef" in items:
            for declarator in [call.items] if call else split(items):
                for name in words(declarator)[-1:]:
                    alias = self._add(name, Kind.TYPE)
                    if not call and "*" not in declarator:
                        alias.role = alias.role or role
                    if not call and "*" not in declarator and len(named := words(items)) > 2:
                        alias.alias_of = named[-2] if named[-2] != name else None
        elif call and (before := words(items[: items.index(call)])):
            parameters = Group("(", self._without_markers(call.items))
            result = items[: items.index(call) - 1]
            self._add(before[-1], Kind.FUNCTION).signatures.append(signature(parameters, result))


def values(names: Sequence[str], headers: Sequence[str], flags: Sequence[str]) -> dict[str, int]:
    """What the compiler makes of some enumerators."""
    lines = [f"#include <{header}>" for header in headers]
    lines += [f"long long value_of_{name} = {name};" for name in names]
    text = subprocess.check_output(
        ["clang-19", "-S", "-emit-llvm", "-w", "-xc++", *flags, "-", "-o", "-"],
        input="\n".join(lines),
        text=True,
    )
    return {name: int(value) for name, value in re.findall(r"@value_of_(\w+) = .*? i64 (-?\d+)", text)}
