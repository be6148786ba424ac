"""Lifted code against nvcc's own, timed on an NVIDIA Hopper GPU.

Building needs redden, LLVM and nvcc. Timing needs only the driver, so it may be done on another machine.
"""

import ctypes
from ctypes import byref, c_float, c_size_t, c_void_p
from pathlib import Path
from statistics import geometric_mean

from common import KERNELS, build_cubin, output, print_table
from launches import Buffer, Launch, launch

REPEATS = 9
BUFFER_POINTER, BUFFER_SIZE = 1, 2


def build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["-DFREE_UNROLLING"]
    for source in KERNELS:
        ptx = folder / f"{source.stem}.ptx"
        output("redden", "translate", build_cubin(source, "89", flags), "--target", "sm_90", "-o", ptx)
        output("ptxas", "-arch=sm_90", ptx, "-o", folder / f"{source.stem}.lifted.cubin")
        (folder / f"{source.stem}.nvcc.cubin").write_bytes(build_cubin(source, "90", flags).read_bytes())


class Gpu:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", 0))
        self.start, self.end = self.make("cuEventCreate", 0), self.make("cuEventCreate", 0)

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.driver, function)(*arguments):
            raise OSError(f"{function} failed with CUresult {status}")

    def make(self, function: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(function, byref(handle), *arguments)
        return handle

    def name(self) -> str:
        text = ctypes.create_string_buffer(100)
        self.call("cuDeviceGetName", text, len(text), 0)
        return text.value.decode()

    def upload(self, buffer: Buffer) -> c_void_p:
        address = self.make("cuMemAlloc_v2", c_size_t(len(buffer.contents)))
        self.call("cuMemcpyHtoD_v2", address, buffer.contents, c_size_t(len(buffer.contents)))
        return address

    def run(self, cubin: Path, kernel: str, plan: Launch) -> tuple[float, bytes]:
        """The best time in milliseconds, and the result of the first launch."""
        function = self.make("cuModuleGetFunction", self.make("cuModuleLoad", bytes(cubin)), kernel.encode())
        arguments = [plan.result, *plan.others]
        values = [self.upload(a) if isinstance(a, Buffer) else a for a in arguments]
        # A lifted kernel has one parameter that holds them all, so they are passed as one block.
        block = b""
        for field in map(bytes, values):
            block += bytes(-len(block) % len(field)) + field
        packed, size = ctypes.create_string_buffer(block), c_size_t(len(block))
        extra = (c_void_p * 5)(
            BUFFER_POINTER, ctypes.addressof(packed), BUFFER_SIZE, ctypes.addressof(size), 0
        )

        def once() -> float:
            self.call("cuEventRecord", self.start, None)
            self.call("cuLaunchKernel", function, *plan.grid, 1, *plan.block, 1, 0, None, None, extra)
            self.call("cuEventRecord", self.end, None)
            self.call("cuEventSynchronize", self.end)
            milliseconds = c_float()
            self.call("cuEventElapsedTime", byref(milliseconds), self.start, self.end)
            return milliseconds.value

        once()
        result = ctypes.create_string_buffer(len(plan.result.contents))
        self.call("cuMemcpyDtoH_v2", result, values[0], c_size_t(len(result)))
        best = min(once() for _ in range(REPEATS))
        for value in values:
            if isinstance(value, c_void_p):
                self.call("cuMemFree_v2", value)
        return best, result.raw


def report(folder: Path) -> None:
    gpu, rows, ratios = Gpu(), [], []
    for kernel in (source.stem for source in KERNELS):
        plan = launch(kernel, large=True)
        ours, our_result = gpu.run(folder / f"{kernel}.lifted.cubin", kernel, plan)
        theirs, their_result = gpu.run(folder / f"{kernel}.nvcc.cubin", kernel, plan)
        if not plan.agree(our_result, their_result):
            raise OSError(f"{kernel}: the lifted code computes something else")
        ratios.append(ours / theirs)
        rows.append([kernel, f"{ours / theirs:.2f}", f"{ours:.3f} / {theirs:.3f}"])
    print(f"Lifted from sm_89 / nvcc's sm_90 build, on one {gpu.name()}.\n")
    print_table(
        ["kernel", "ratio", "milliseconds"], [*rows, ["geometric mean", f"{geometric_mean(ratios):.2f}", ""]]
    )
