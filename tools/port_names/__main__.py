"""Write crates/port/names/to_hip and to_cuda from the two sides' headers and names/irregular.txt.

  PYTHONPATH=tools python3 -m port_names --cuda-libraries DIR --cuda-11 DIR --hip-libraries DIR

The runtimes' headers are those that `tools/setup --tests` installs. --cuda-libraries holds the headers
of cuBLAS, cuFFT, cuSPARSE, cuSOLVER, cuFile and NVRTC, and --cuda-11 that version's runtime and cuSPARSE.
--hip-libraries holds a newer HIP's, and those of hipBLAS, hipBLASLt, hipFFT, hipSPARSE, hipSOLVER, hipRAND,
hipFile and hipCUB. A name is given as a replacement only if every version of the headers has it, in the same
role. Near misses are listed, and so are status codes whose number changes.
"""

import argparse
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from .declarations import Declaration, Headers, values
from .pairing import Pairing, Side, key

NAMES = Path(__file__).resolve().parents[2] / "crates/port/names"
TOOLCHAIN = Path(os.environ["REDDEN_TOOLCHAIN"])
CUDA_12 = TOOLCHAIN / "cuda-12/targets/x86_64-linux/include"
CUDA_13 = TOOLCHAIN / "cuda-13/include"
OLDEST_HIP = TOOLCHAIN / "hip-headers"

CUDA_RUNTIME = ["cuda_runtime.h", "cuda.h", "cuComplex.h", "math_constants.h", "library_types.h"]
CUDA_EXTRAS = ["cuda_profiler_api.h", "nvrtc.h", "cublas_v2.h", "cufftXt.h", "cusparse.h", "curand.h"]
CUDA_EXTRAS += ["curand_kernel.h", "curand_mtgp32_host.h", "cusolverDn.h", "cusolverSp.h", "cusolverRf.h"]
CUDA_EXTRAS += ["cublasLt.h", "cufile.h"]
CUDA_11 = ["cuda_runtime.h", "cuda.h", "cusparse.h"]
HIP_RUNTIME = ["hip/hip_runtime.h", "hip/hip_complex.h", "hip/hip_math_constants.h", "hip/hiprtc.h"]
HIP_LIBRARIES = ["hipblas/hipblas.h", "hipfft/hipfftXt.h", "hipsparse/hipsparse.h", "hipsolver/hipsolver.h"]
HIP_LIBRARIES += ["hiprand/hiprand.h", "hiprand/hiprand_kernel.h", "hiprand/hiprand_mtgp32_host.h"]
HIP_LIBRARIES += ["hipblaslt/hipblaslt.h", "hipfile.h"]
HIP_FLAGS = ["-D__HIP_PLATFORM_AMD__", "-DHIPBLAS_V2"]
DEVICE_HEADERS = ["crt/device_*functions.h", "crt/math_functions.h", "crt/sm_*_rt.h", "sm_*.h", "device_*.h"]
DEVICE_HEADERS += ["cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "*_indirect_functions.h", "cuda_pipeline_*s.h"]

PUBLIC = re.compile(r"(make_)?(cu[A-Za-z]|CU[A-Za-z_]|nvrtc|NVRTC|hip[A-Za-z_]|HIP[A-Z_])\w+")
LIBRARY = re.compile(r"(?:cu|hip|nv)_?(blas|fft|sparse|solver|rand|rtc|file)", re.IGNORECASE)
HEAD = "# Written by tools/port_names. A name, its replacement or -, and how many arguments that takes.\n"

Table = dict[str, str]


def public(headers: Headers) -> dict[str, Declaration]:
    return {name: each for name, each in headers.declared.items() if PUBLIC.fullmatch(name)}


def library(name: str) -> str:
    if found := LIBRARY.match(name):
        return found[1].lower()
    if "cub::" in name or "cub/" in name:
        return "cub"
    return "runtime" if PUBLIC.fullmatch(name) else "other"


def code(paths: Iterable[Path]) -> str:
    text = "\n".join(path.read_text(errors="replace") for path in sorted(paths))
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)


def words_in(paths: Iterable[Path]) -> set[str]:
    return set(re.findall(r"\w+", code(paths)))


def irregular() -> Iterator[tuple[str, str, str]]:
    for line in (NAMES / "irregular.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            cuda, direction, hip = line.split()
            yield cuda, direction, hip


def row(replacement: Declaration | None) -> str:
    if replacement is None:
        return "-"
    return f"{replacement.name} {','.join(map(str, sorted(replacement.counts())))}".strip()


def derive(source: dict[str, Declaration], target: Side, pairing: Pairing, given: dict[str, str]) -> Table:
    table = {}
    for name, declaration in source.items():
        found = pairing.counterpart(declaration, target)
        if not found and name not in given and (namesakes := pairing.namesakes(declaration, target)):
            print(
                f"{name}, {namesakes[0].name}: {pairing.difference(declaration, namesakes[0])}",
                file=sys.stderr,
            )
        table[name] = row(found)
    table |= {name: row(target.declared[to]) if to in target.declared else to for name, to in given.items()}
    for name, declaration in source.items():
        if declaration.alias_of in table:
            pair = (name, declaration.alias_of)
            for lacking, other in (pair, pair[::-1]):
                if table[lacking] == "-" and lacking not in given and key(lacking) == key(other):
                    table[lacking] = table[other]
    return table


def missing_device_functions() -> Table:
    text = code(path for pattern in DEVICE_HEADERS for path in CUDA_12.glob(pattern))
    declared = re.findall(r"(?:__device__|_DECL__|_QUALIFIER)[\w\s*]*?\b(\w+)\s*\((?!\()", text)
    clang = Path("/usr/lib/llvm-19/lib/clang/19/include").glob("__clang_hip*.h")
    present = words_in([*(OLDEST_HIP / "hip").rglob("*.h"), *clang])
    internal = re.compile(
        r"__(nv_(?!cvt)|internal|itex|[a-z]{1,3}Atomic|\w+_impl$|\w+__$|CUDA|DEPRECATED|libcpp|pow_|cmath)|[A-Z_]+$"
    )
    # Other names without a leading underscore are inner helpers, and too like a user's own.
    wanted = re.compile(r"__|atomic|make_|u?l*m(in|ax)$")
    return {
        name: "-"
        for name in declared
        if name not in present and wanted.match(name) and not internal.match(name)
    }


def cub(hip_libraries: Path) -> tuple[Table, Table]:
    to_hip, to_cuda = {}, {}
    for header in (CUDA_12 / "cub").rglob("*.cuh"):
        ours = header.relative_to(CUDA_12)
        theirs = Path(f"hip{ours}").with_suffix(".hpp")
        if (hip_libraries / theirs).exists():
            to_hip[str(ours)] = str(theirs)
            if (CUDA_13 / "cccl" / ours).exists():
                to_cuda[str(theirs)] = str(ours)
    present = words_in((hip_libraries / "hipcub").rglob("*.hpp"))
    folders = ("block", "device", "warp", "iterator", "thread", "grid")
    text = code(path for folder in folders for path in (CUDA_12 / "cub" / folder).glob("*.cuh"))
    declared = re.findall(r"^(?:struct|class|enum) ([A-Z]\w+)", text, re.MULTILINE)
    return to_hip | {f"cub::{name}": "-" for name in declared if name not in present}, to_cuda


def write(folder: Path, table: Table) -> None:
    files = defaultdict(list)
    for name, replacement in sorted(table.items()):
        files[library(name)].append(f"{name} {replacement}\n")
    folder.mkdir(exist_ok=True)
    for name, rows in files.items():
        (folder / f"{name}.txt").write_text(HEAD + "".join(rows))


def removed_from_cusparse(hip: dict[str, Declaration]) -> Table:
    """hipSPARSE keeps the routines that CUDA 11 dropped, with their parameters."""
    dropped = re.compile(
        r"hipsparse[SDCZX](dotc?i|csrmv|csrmm2?|csrge[am]m(Nnz)?|csr2csc)$|.*hyb", re.IGNORECASE
    )
    names = [name for name in hip if name.lower().startswith("hipsparse") and dropped.match(name)]
    return {("CU" if name.isupper() else "cu") + name[3:]: row(hip[name]) for name in names}


def report_statuses(to_hip: Table, cuda: dict[str, Declaration]) -> None:
    """Programs print status codes, and compare them with numbers."""
    statuses = [name for name, each in cuda.items() if each.role in ("cudaError", "CUresult")]
    pairs = {name: to_hip[name] for name in statuses if to_hip[name] != "-"}
    ours = values(list(pairs), CUDA_RUNTIME, [f"-I{CUDA_13}"])
    theirs = values(list(set(pairs.values())), HIP_RUNTIME, [f"-I{OLDEST_HIP}", *HIP_FLAGS])
    for name, replacement in pairs.items():
        if ours[name] != theirs[replacement]:
            print(f"{name} is {ours[name]}, and {replacement} {theirs[replacement]}", file=sys.stderr)


def in_every(oldest: dict[str, Declaration], newest: dict[str, Declaration]) -> Side:
    """The libraries' headers are read in one version only."""
    return Side({name: each for name, each in oldest.items() if name in newest})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cuda-libraries", type=Path, required=True)
    parser.add_argument("--cuda-11", type=Path, required=True)
    parser.add_argument("--hip-libraries", type=Path, required=True)
    options = parser.parse_args()

    cuda_12 = public(Headers(CUDA_RUNTIME + CUDA_EXTRAS, [CUDA_12, options.cuda_libraries]))
    cuda_13 = public(Headers(CUDA_RUNTIME + CUDA_EXTRAS, [CUDA_13, options.cuda_libraries, CUDA_12]))
    cuda_11 = public(Headers(CUDA_11, [options.cuda_11, CUDA_12]))
    old_hip = public(Headers(HIP_RUNTIME + HIP_LIBRARIES, [OLDEST_HIP, options.hip_libraries], HIP_FLAGS))
    new_hip = public(Headers(HIP_RUNTIME + HIP_LIBRARIES, [options.hip_libraries], HIP_FLAGS))
    for name, declaration in cuda_12.items():
        if name in cuda_13:
            cuda_13[name].signatures = cuda_13[name].signatures + declaration.signatures

    pairs = list(irregular())
    pairing = Pairing((cuda, hip) for cuda, _, hip in pairs)
    given_to_hip = {cuda: hip for cuda, direction, hip in pairs if direction in "=>"}
    given_to_cuda = {hip: cuda for cuda, direction, hip in pairs if direction in "=<"}
    to_hip = derive(cuda_11 | cuda_12 | cuda_13, in_every(old_hip, new_hip), pairing, given_to_hip)
    to_cuda = derive(old_hip | new_hip, in_every(cuda_13, cuda_12), pairing, given_to_cuda)
    to_hip = removed_from_cusparse(new_hip) | to_hip
    report_statuses(to_hip, cuda_13)
    cub_to_hip, cub_to_cuda = cub(options.hip_libraries)
    write(NAMES / "to_hip", missing_device_functions() | cub_to_hip | to_hip)
    write(NAMES / "to_cuda", cub_to_cuda | to_cuda)


main()
