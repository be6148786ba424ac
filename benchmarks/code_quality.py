"""Each kernel translated from SASS, against its source compiled for gfx1100 by clang -O3."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from common import KERNELS, OUT, artefact, build_cubin, build_native, llvm_tool, output, print_table

PADDING = {"s_code_end", "s_nop"}
MEMORY = ("global_", "flat_", "scratch_", "buffer_load", "buffer_store", "ds_", "s_load")


@dataclass
class Cost:
    instructions: int
    memory_instructions: int
    vgprs: int
    scratch: int


def cost(code_object: Path) -> Cost:
    listing = output(llvm_tool("llvm-objdump"), "-d", code_object)
    mnemonics = [m for m in re.findall(r"^\t([a-z]\w+)", listing, re.MULTILINE) if m not in PADDING]
    metadata = dict(re.findall(r"\.(\w+): +(\d+)", output(llvm_tool("llvm-readelf"), "--notes", code_object)))
    memory = sum(mnemonic.startswith(MEMORY) for mnemonic in mnemonics)
    return Cost(
        len(mnemonics), memory, int(metadata["vgpr_count"]), int(metadata["private_segment_fixed_size"])
    )


def report(arch: str, ptxas_opt: str, free_unrolling: bool) -> None:
    flags = ["-DFREE_UNROLLING"] if free_unrolling else []
    rows, pairs, new_scratch = [], [], []
    for source in KERNELS:
        cubin, translated = (
            build_cubin(source, arch, [*flags, f"-Xptxas=-O{ptxas_opt}"]),
            artefact(source, "hsaco"),
        )
        output("redden", "translate", cubin, "-o", translated)
        ours, native = cost(translated), cost(build_native(source, flags))
        (kernel,) = json.loads(output("redden", "inspect", "--json", cubin))["kernels"]
        if ours.scratch and not native.scratch and not kernel["stack_bytes"]:
            new_scratch.append(source.stem)
        pairs.append((vars(ours), vars(native)))
        both = [f"{a} / {b}" for a, b in zip(vars(ours).values(), vars(native).values(), strict=True)]
        rows.append([source.stem, f"{ours.instructions / native.instructions:.2f}", *both])

    def mean(field: str) -> str:
        return f"{geometric_mean(ours[field] / native[field] for ours, native in pairs):.2f}"

    rows.append(["geometric mean", mean("instructions"), "", mean("memory_instructions"), mean("vgprs"), ""])
    print(f"Translated from sm_{arch} / native. {output(llvm_tool('clang'), '--version').splitlines()[0]}.\n")
    print_table(["kernel", "ratio", "instructions", "memory instructions", "VGPRs", "scratch bytes"], rows)
    print(f"Scratch where neither the SASS nor the native code has any: {', '.join(new_scratch) or 'none'}")
    print(f"The code objects are in {OUT}")
