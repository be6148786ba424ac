"""Builds Triton kernels for sm_89 and for a Radeon. `tensor_cores.py` runs it in Triton's own Python.

Standard input has the target and the cases. Standard output has the shared memory that each build needs.
"""

import json
import sys
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "real"))
import triton_kernels

request = json.load(sys.stdin)
sides = {"cubin": GPUTarget("cuda", 89, 32), "hsaco": GPUTarget("hip", request["target"], 32)}
shared = []
for case in request["cases"]:
    kernel = getattr(triton_kernels, case["kernel"])
    types = [*case["types"], *["constexpr"] * len(case["constants"])]
    signature = dict(zip(kernel.arg_names, types, strict=True))
    constants = dict(zip(kernel.arg_names[len(case["types"]) :], case["constants"], strict=True))
    # What Triton's launcher would find out about aligned tensors and sizes.
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(case["types"]))}
    for suffix, target in sides.items():
        source = ASTSource(kernel, signature, constants, aligned)
        built = triton.compile(source, target=target, options={"num_warps": case["warps"]})
        Path(f"{case['stem']}.triton.{suffix}").write_bytes(built.asm[suffix])
        shared.append(built.metadata.shared)
json.dump(shared, sys.stdout)
