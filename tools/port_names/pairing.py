"""Which name on one side is which on the other: the same words, the same kind, and the same parameters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from .declarations import Declaration, Kind

PREFIX = re.compile(r"^(make_)?(?:nv(?=rtc)|(?-i:CUDART_)|cuda|hip_?drv|hip|cu)", re.IGNORECASE)
SUFFIX = re.compile(r"(_v\d|_t|_st|_enum|R0600)+(?=(_64)?$)")
NUMBERS = {"int", "unsigned", "signed", "long", "short", "char", "size_t", "bool"}
NUMBERS |= {"CUdevice", "hipDevice_t", "off_t", "hoff_t", "cusolver_int_t", "hipblasStride"}
ANY_TYPE = {"void", "T", "StateType", "CUdeviceptr", "hipDeviceptr_t"}

# Words for which the two sides, or CUDA's runtime and driver, use different ones. Applied in order, to keys.
SYNONYMS = [
    (r"^devattr", "deviceattribute"),
    (r"^memhost(alloc|register)(?=.)", r"host\1"),
    (r"^hostalloc(?=.)", "hostmalloc"),
    (r"devicemap$", "mapped"),
    (r"^ctx(sched|maphost|lmem)", r"device\1"),
    (r"^devicesched(?!ule)", "deviceschedule"),
    (r"^traddressmode", "addressmode"),
    (r"^trfiltermode", "filtermode"),
    (r"^memattachflags", "memattach"),
    (r"^devp2pattr", "devicep2pattribute"),
    (r"^solverdn(?=handle)", "solver"),
    (r"^solver(?=(syevj|gesvdj)info)", ""),
    (r"^solver(?=fillmode|operation|op[ntc]$|side)", "blas"),
    (r"^context$", "ctx"),
    (r"^memorypool$", "mempool"),
    (r"^externalsemaphore(signal|wait)nodeparams", r"extsem\1nodeparams"),
    (r"^jit(?!input|option)", "jitoption"),
    (r"^memhost(?=get|register$|unregister)", "host"),
    (r"^deviceattributemaximum", "deviceattributemax"),
    (r"^memalloc(?=granularity)", "memallocation"),
    (r"^sharedmemconfig(\w+)banksize", r"sharedmembanksize\1"),
    (r"^floatcomplex$", "complex"),
    (r"^mempoolattr(?=reuse)", "mempool"),
    (r"^array3d(?=layered|surfacel|cubemap|texturegather)", "array"),
    (r"surfaceldst$", "surfaceloadstore"),
    (r"^graphnodetypeextsemas", "graphnodetypeextsemaphore"),
    (r"^graphmemattribute$", "graphmemattributetype"),
    (r"^deviceattributemaxsurface1dwidth", "deviceattributemaxsurface1d"),
    (r"^deviceattributemaxtexture1dlinearwidth", "deviceattributemaxtexture1dlinear"),
    (r"determinitic$", "deterministic"),
]


def key(name: str) -> str:
    """A name without its vendor, version, case and underscores."""
    bare = PREFIX.sub(r"\1", SUFFIX.sub("", name)).replace("_", "").lower()
    for pattern, replacement in SYNONYMS:
        bare = re.sub(pattern, replacement, bare)
    return bare


def spelling_distance(name: str, other: str) -> tuple[bool, bool, bool, int, str]:
    """Orders the candidates for `name`, the most alike first."""
    ours, theirs = (PREFIX.sub("", each) for each in (name, other))
    return (
        ours != theirs and not (other.startswith("cuda") and SUFFIX.sub("", ours) == SUFFIX.sub("", theirs)),
        # HIP's one interface is modelled on CUDA's runtime, which needs no context.
        bool(re.match(r"cu[A-Z]|CU(?!DART|[A-Z]{3,}_)", other)),
        name.isupper() != other.isupper() or name.startswith("cuda") == ("Drv" in other),
        len(other) - 3 * other.endswith("_t"),
        other,
    )


class Side:
    def __init__(self, declared: Mapping[str, Declaration]) -> None:
        self.declared = declared
        self.by_key: dict[tuple[str, Kind], list[Declaration]] = defaultdict(list)
        for declaration in declared.values():
            self.by_key[key(declaration.name), declaration.kind].append(declaration)


class Pairing:
    def __init__(self, irregular: Iterable[tuple[str, str]]) -> None:
        self.same_types = {frozenset((key(one), key(other))) for one, other in irregular}

    def same_type(self, one: tuple[str, ...], other: tuple[str, ...]) -> bool:
        def is_number(spelt: tuple[str, ...]) -> bool:
            return all(word in NUMBERS or re.fullmatch(r"(cu)?u?int\d+_t|\*", word) for word in spelt)

        if not one or not other or any(word in ANY_TYPE for word in one + other):
            return True
        if is_number(one) and is_number(other):
            return one.count("*") == other.count("*")
        names = frozenset((key(one[0]), key(other[0])))
        return len(names) == 1 or names in self.same_types

    def same_call(self, one: Declaration, other: Declaration) -> bool:
        if not one.signatures or not other.signatures:
            return True
        return any(
            len(ours.parameters) == len(theirs.parameters)
            and all(map(self.same_type, ours.parameters, theirs.parameters))
            for ours in one.signatures
            for theirs in other.signatures
        )

    def same_role(self, one: Declaration, other: Declaration, side: Side) -> bool:
        """An enum is no struct, and an enumerator belongs to the counterpart of its type, if that has one."""
        if not one.role or not other.role or one.kind is Kind.FUNCTION:
            return True
        if one.kind is Kind.TYPE:
            return (one.role == "enum") == (other.role == "enum")
        ours = key(one.role)
        theirs = {ours}.union(*(pair for pair in self.same_types if ours in pair))
        return key(other.role) in theirs or not any((name, Kind.TYPE) in side.by_key for name in theirs)

    def difference(self, one: Declaration, other: Declaration) -> str:
        if one.kind is not Kind.FUNCTION:
            return f"the role of {one.role} is not that of {other.role}"
        ours, theirs = one.signatures[0].parameters, other.signatures[0].parameters
        if len(ours) != len(theirs):
            return "other numbers of parameters"
        pairs = (pair for pair in zip(ours, theirs, strict=True) if not self.same_type(*pair))
        return " is not ".join("".join(spelt) for spelt in next(pairs))

    def namesakes(self, declaration: Declaration, side: Side) -> list[Declaration]:
        keys = [key(declaration.name)]
        if declaration.name.lower().startswith(("hipsolver", "cusolver")):
            # hipSOLVER has each dense routine twice, with and without cuSOLVER's "Dn".
            keys += [keys[0].replace("solver", "solverdn"), keys[0].replace("solverdn", "solver")]
        found = (each for name in keys for each in side.by_key.get((name, declaration.kind), ()))
        return sorted(found, key=lambda other: spelling_distance(declaration.name, other.name))

    def counterpart(self, declaration: Declaration, side: Side) -> Declaration | None:
        return next(
            (
                each
                for each in self.namesakes(declaration, side)
                if self.same_call(declaration, each) and self.same_role(declaration, each, side)
            ),
            None,
        )
