"""Each kernel translated from SASS, against its source compiled for gfx1100 by clang -O3."""

import json
import re
import subprocess
from pathlib import Path
from statistics import geometric_mean

from common import HERE, KERNELS, OUT, artefact, build_cubin, build_native, llvm_tool, output, print_table
from launches import Buffer, Launch, launch

PADDING = {"s_code_end", "s_nop"}
# The columns that have a mean ratio; scratch is usually zero.
MEASURES = ["static", "executed", "executed memory", "estimated cycles", "VGPRs"]


def build_executor() -> Path:
    build = ["cargo", "build", "--locked", "--example=execute", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(build, cwd=HERE, text=True).splitlines())
    return next(
        Path(m["executable"]) for m in messages if m.get("executable") and "example" in m["target"]["kind"]
    )


def execute(executor: Path, code_object: Path, plan: Launch) -> tuple[list[int], bytes]:
    """The executed wave instructions, memory instructions and estimated cycles, and the kernel's result."""
    arguments: list[str | list[int]] = []
    for index, argument in enumerate([plan.result, *plan.others]):
        if isinstance(argument, Buffer):
            (OUT / f"buffer-{index}").write_bytes(argument.contents)
        arguments.append(str(OUT / f"buffer-{index}") if isinstance(argument, Buffer) else list(argument))
    shape = {"grid": [*plan.grid, 1], "block": [*plan.block, 1]}
    request = json.dumps({"code_object": str(code_object), "arguments": arguments, **shape})
    counts = subprocess.check_output([executor], input=request, text=True)
    return [int(count) for count in counts.split()], (OUT / "buffer-0").read_bytes()


def resources(code_object: Path) -> dict[str, int]:
    metadata = dict(re.findall(r"\.(\w+): +(\d+)", output(llvm_tool("llvm-readelf"), "--notes", code_object)))
    return {
        "VGPRs": int(metadata["vgpr_count"]),
        "scratch bytes": int(metadata["private_segment_fixed_size"]),
    }


def measure(executor: Path, code_object: Path, plan: Launch) -> tuple[dict[str, int], bytes]:
    listing = output(llvm_tool("llvm-objdump"), "-d", code_object)
    static = sum(mnemonic not in PADDING for mnemonic in re.findall(r"^\t([a-z]\w+)", listing, re.MULTILINE))
    executed, result = execute(executor, code_object, plan)
    return dict(zip(MEASURES, [static, *executed], strict=False)) | resources(code_object), result


def report(arch: str, ptxas_opt: str, free_unrolling: bool) -> None:
    flags = ["-DFREE_UNROLLING"] if free_unrolling else []
    executor, rows, pairs, new_scratch = build_executor(), [], [], []
    for source in KERNELS:
        cubin = build_cubin(source, arch, [*flags, f"-Xptxas=-O{ptxas_opt}"])
        translated, plan = artefact(source, "hsaco"), launch(source.stem, large=False)
        output("redden", "translate", cubin, "-o", translated)
        ours, our_result = measure(executor, translated, plan)
        native, native_result = measure(executor, build_native(source, flags), plan)
        if not plan.agree(our_result, native_result):
            raise OSError(f"{source.stem}: the translation and the native build compute different results")
        (kernel,) = json.loads(output("redden", "inspect", "--json", cubin))["kernels"]
        if ours["scratch bytes"] and not native["scratch bytes"] and not kernel["stack_bytes"]:
            new_scratch.append(source.stem)
        pairs.append((ours, native))
        counts = [f"{ours[m] / native[m]:.2f} ({ours[m]} / {native[m]})" for m in MEASURES[:2]]
        counts += [f"{ours[m] / native[m]:.2f}" for m in MEASURES[2:4]]
        rows.append([source.stem, *counts, *(f"{ours[m]} / {native[m]}" for m in ("VGPRs", "scratch bytes"))])

    means = [f"{geometric_mean(ours[m] / native[m] for ours, native in pairs):.2f}" for m in MEASURES]
    print(f"Translated from sm_{arch} / native. {output(llvm_tool('clang'), '--version').splitlines()[0]}.\n")
    print_table(["kernel", *MEASURES, "scratch bytes"], [*rows, ["geometric mean", *means, ""]])
    print(f"Scratch where neither the SASS nor the native code has any: {', '.join(new_scratch) or 'none'}")
    print(f"The code objects are in {OUT}")


def report_fast_math() -> None:
    """Both sides are translations: of a build with `--use_fast_math`, and of a plain one."""
    executor, rows, ratios = build_executor(), [], []
    for source in KERNELS:
        translated, plan, sides = artefact(source, "hsaco"), launch(source.stem, large=False), []
        for flags in ["--use_fast_math"], []:
            output("redden", "translate", build_cubin(source, "89", flags), "-o", translated)
            sides.append(measure(executor, translated, plan))
        (fast, fast_result), (plain, plain_result) = sides
        if not plan.agree(fast_result, plain_result):
            raise OSError(f"{source.stem}: the two builds compute different results")
        ratios.append([fast[m] / plain[m] for m in ("executed", "estimated cycles")])
        rows.append([source.stem, *(f"{ratio:.2f}" for ratio in ratios[-1])])
    means = ["geometric mean", *(f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))]
    print_table(["--use_fast_math / plain", "executed", "estimated cycles"], [*rows, means])
