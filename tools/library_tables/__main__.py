"""Write the tables in libraries/ from NVIDIA's headers and ROCm's.

  PYTHONPATH=tools python3 -m library_tables --cuda DIR:DIR... --cuda DIR:DIR... --hip DIR... [NAME...]

Each --cuda is the search path for the headers of one release of NVIDIA's libraries, the oldest first, and
each --hip is that of one ROCm. A call is forwarded only if every ROCm that has its counterpart takes the
same parameters. crates/library/src/table.rs describes the format. Near misses are listed.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from .catalogue import LIBRARIES, Library
from .interface import NUMBERS, Function, Interface, Parameter, neutral

CRATES = Path(__file__).resolve().parents[2] / "libraries"
HIP_FLAGS = ["-D__HIP_PLATFORM_AMD__", "-DHIPBLAS_V2"]

BY_VALUE = {"char": "int", "int": "int", "long": "long", "size": "long", "float": "float", "double": "double"}
SCALAR_BYTES = {"half": 2, "float": 4, "double": 8, "complex": 8, "complex double": 16, "void": ""}
SCALARS = {"alpha", "beta"}
# hipSOLVER counts these in other units, and finds its own memory when it is given none.
WORKSPACE = re.compile(r"(d_?)?l?work(space)?|buffer(On\w+)|workspaceInBytesOn\w+|lwork_bytes", re.IGNORECASE)
# To be more precise than was asked is allowed, and ROCm refuses these.
PRECISION_HINT = re.compile(r"_PEDANTIC$|_FAST_\w+$|_EMULATED_\w+$")
# Any algorithm gives the result, so one that ROCm lacks becomes its default.
ALGORITHM = re.compile(r"Algo?(Mode)?_t$")


def kind(library: Library, parameter: Parameter) -> str:
    gives_size = parameter.stars and parameter.base in ("int", "size")
    if library.name == "solver" and WORKSPACE.fullmatch(parameter.name) and not gives_size:
        return "work" if parameter.stars or parameter.base != "int" else "lwork"
    if parameter.stars == 1 and parameter.name in SCALARS and parameter.base in SCALAR_BYTES:
        return f"scalar{SCALAR_BYTES[parameter.base]}"
    if parameter.stars:
        return "pointer"
    if parameter.is_enum:
        return parameter.base
    if parameter.base in NUMBERS:
        return BY_VALUE.get(parameter.base, "structure")
    if parameter.is_structure:
        return "structure"
    if parameter.base == "cudaStream_t":
        return "stream"
    return "handle" if re.fullmatch(r"cu(blas|sparse|solverDn)Handle_t", parameter.base) else "object"


def agrees(ours: Parameter, theirs: Parameter) -> bool:
    if (ours.stars, ours.is_enum) != (theirs.stars, theirs.is_enum):
        return False
    if ours.is_enum:
        return not ours.stars
    if ours.base in NUMBERS or theirs.base in NUMBERS:
        return ours.base == theirs.base or ours.stars > 0 and "void" in (ours.base, theirs.base)
    return True


def counterparts(name: str) -> list[str]:
    """ROCm 6 has the current form of some functions under `_v2`, and an older one under the plain name."""
    stem, wide = re.fullmatch(r"cu(\w+?)(?:_v2)?(_64)?", name).groups("")  # type: ignore[union-attr]
    return [f"hip{stem}_v2{wide}", f"hip{stem}{wide}"]


class Forwarding:
    """Which calls of a library go to ROCm as they are, and how their enumerations map."""

    def __init__(self, library: Library, rocms: list[Interface]) -> None:
        self.library, self.rocms = library, rocms
        self.types = {library.status: "hip" + library.status.removeprefix("cu")} if rocms else {}

    def names(self, name: str, ours: Function) -> list[str]:
        # These have handles of their own, whose streams nothing would set.
        if re.match("cusolver(Sp|Rf)", name):
            return []
        found = set()
        for rocm in self.rocms:
            other = next((other for other in counterparts(name) if other in rocm.functions), None)
            if not other:
                continue
            theirs = rocm.functions[other].parameters
            if len(theirs) != len(ours.parameters) or not all(map(agrees, ours.parameters, theirs)):
                print(f"{name} and {other} take different parameters", file=sys.stderr)
                return []
            self.types |= {a.base: b.base for a, b in zip(ours.parameters, theirs, strict=True) if a.is_enum}
            found.add(other)
        kinds = {kind(self.library, parameter) for parameter in ours.parameters}
        if not found or kinds & {"structure", "stream"} or self.library.status not in ours.result:
            return []
        return counterparts(name) if counterparts(name)[0] in found else sorted(found)

    def numbers(self) -> dict[str, dict[str, int]]:
        """For each of NVIDIA's enumerations, ROCm's numbers under neutral names."""
        theirs: dict[str, dict[str, int]] = {}
        for rocm in self.rocms:
            for name, members in rocm.enumerations(set(self.types.values())).items():
                for member, number in members.items():
                    if theirs.setdefault(name, {}).setdefault(neutral(member), number) != number:
                        sys.exit(f"{member} has changed its number")
        return {ours: theirs[name] for ours, name in self.types.items()}


def enumeration(name: str, members: dict[str, int], theirs: dict[str, int]) -> str:
    default = next((number for member, number in theirs.items() if "default" in member), None)
    words = []
    for member, number in members.items():
        other = theirs.get(neutral(PRECISION_HINT.sub("", member)))
        other = default if other is None and ALGORITHM.search(name) else other
        words.append(f"{member}:{number}" + ("" if other is None else f":{other}"))
    return " ".join(["enum", name, *words])


def lines(library: Library, cuda: list[list[Path]], hip: list[list[Path]]) -> Iterator[str]:
    def having(paths: list[list[Path]], header: str) -> list[list[Path]]:
        return [path for path in paths if any((folder / header).exists() for folder in path)]

    releases = [Interface(library.headers, path, library.flags) for path in having(cuda, library.headers[0])]
    rocms = having(hip, library.hip_headers[0]) if library.hip_headers else []
    forwarding = Forwarding(library, [Interface(library.hip_headers, path, HIP_FLAGS) for path in rocms])
    functions = {name: each for release in releases for name, each in release.functions.items()}
    functions = {name: each for name, each in sorted(functions.items()) if re.match(library.functions, name)}

    yield "# Written by tools/library_tables."
    for file in library.files:
        yield f"{'fallback' if library.is_fallback else 'file'} {file} {library.symbol_version or file}"
    yield from (f"variable {name}" for name in library.variables)
    yield from (f"call {name}" for name in library.undeclared)
    yield f"status {library.status}"
    used = {library.status}
    for name, function in functions.items():
        kinds = [kind(library, parameter) for parameter in function.parameters]
        if library.is_only_linked and "String" not in name:
            kinds = []
        used |= {parameter.base for parameter in function.parameters if parameter.is_enum} & set(kinds)
        gives_status = library.status in function.result and "*" not in function.result
        others = forwarding.names(name, function)
        role = "value" if not gives_status else "query" if "ufferSize" in name else "call"
        yield " ".join([role, name, *kinds, *(["="] if others else []), *others])

    ours: dict[str, dict[str, int]] = {}
    for release in releases:
        for name, members in release.enumerations(used).items():
            ours.setdefault(name, {}).update(members)
    theirs = forwarding.numbers()
    yield from (enumeration(name, ours[name], theirs.get(name, {})) for name in sorted(ours))


def main() -> None:
    def search_path(text: str) -> list[Path]:
        return [Path(folder).resolve() for folder in text.split(":")]

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cuda", type=search_path, action="append", required=True)
    parser.add_argument("--hip", type=search_path, action="append", required=True)
    parser.add_argument("names", nargs="*", metavar="NAME")
    options = parser.parse_args()
    for library in LIBRARIES:
        if library.name in options.names or not options.names:
            text = "".join(f"{line}\n" for line in lines(library, options.cuda, options.hip))
            (
                CRATES / ("linked" if library.is_only_linked else library.name) / f"{library.name}.txt"
            ).write_text(text)


if __name__ == "__main__":
    main()
