"""One side's functions, with each parameter reduced to how it is passed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from port_names.declarations import Headers, Kind, Signature, values

NUMBERS = {
    "char": ("char", "signed char", "unsigned char", "int8_t", "uint8_t", "bool"),
    "int": ("int", "unsigned", "unsigned int", "int32_t", "uint32_t", "short", "unsigned short", "uint16_t"),
    "long": ("long", "long long", "long long int", "unsigned long", "unsigned long long", "int64_t"),
    "size": ("size_t", "uint64_t", "off_t", "ssize_t", "ptrdiff_t"),
    "half": ("__half", "hipblasHalf"),
    "float": ("float",),
    "double": ("double",),
    "complex": ("cuComplex", "cuFloatComplex", "hipComplex", "hipFloatComplex", "float2"),
    "complex double": ("cuDoubleComplex", "hipDoubleComplex", "double2"),
    "void": ("void",),
}
NUMBER_OF = {spelling: number for number, spellings in NUMBERS.items() for spelling in spellings}
VENDOR = re.compile(r"^(cu|hip)(da|blas|sparse|solver)?_?", re.IGNORECASE)


def neutral(name: str) -> str:
    """A name without its vendor and library."""
    return VENDOR.sub("", name).removesuffix("_t").replace("_", "").lower()


@dataclass(frozen=True)
class Parameter:
    name: str
    base: str
    """A key of NUMBERS, or the name of a type."""
    is_enum: bool
    stars: int
    is_structure: bool


@dataclass(frozen=True)
class Function:
    parameters: tuple[Parameter, ...]
    result: tuple[str, ...]


class Interface:
    def __init__(self, headers: Sequence[str], folders: Sequence[Path], flags: Sequence[str]) -> None:
        self._compile = (headers, [*flags, *(f"-I{folder}" for folder in folders)])
        self.declared = Headers(headers, folders, flags).declared

    def _base(self, name: str) -> tuple[str, bool]:
        """What a type comes to, and whether that is an enumeration."""
        if name in NUMBER_OF:
            return NUMBER_OF[name], False
        declaration = self.declared.get(name)
        if not declaration:
            return name, False
        if name not in self.enumerators and declaration.alias_of:
            target, is_enum = self._base(declaration.alias_of)
            if is_enum or target in NUMBERS:
                return target, is_enum
        return name, declaration.role == "enum"

    def _function(self, signature: Signature) -> Function:
        parameters = []
        for name, spelt in zip(signature.names, signature.parameters, strict=True):
            base, is_enum = self._base(" ".join(word for word in spelt if word != "*"))
            is_structure = base in self.declared and self.declared[base].role == "struct"
            parameters.append(Parameter(name, base, is_enum, spelt.count("*"), is_structure))
        return Function(tuple(parameters), signature.result)

    @cached_property
    def functions(self) -> dict[str, Function]:
        """Those that the library exports."""
        return {
            name: self._function(declaration.signatures[0])
            for name, declaration in self.declared.items()
            if declaration.signatures
            and declaration.signatures[0].result
            and not {"static", "inline", "__inline__", "template"} & set(declaration.signatures[0].result)
        }

    @cached_property
    def enumerators(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, declaration in self.declared.items():
            if declaration.kind is Kind.CONSTANT and declaration.role:
                found.setdefault(declaration.role, []).append(name)
        return found

    def enumerations(self, types: set[str]) -> dict[str, dict[str, int]]:
        members = {name: self.enumerators.get(self._base(name)[0], []) for name in types}
        numbers = values(sorted({each for names in members.values() for each in names}), *self._compile)
        return {name: {each: numbers[each] for each in names} for name, names in members.items() if names}
