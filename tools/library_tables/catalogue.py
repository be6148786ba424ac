"""The libraries that redden stands in for."""

import functools
from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    name: str
    files: tuple[str, ...]
    """Its sonames, the oldest first. Each is also the version of its symbols."""
    headers: tuple[str, ...]
    functions: str
    """A pattern for their names."""
    status: str = ""
    """The type of its statuses."""
    hip_headers: tuple[str, ...] = ()
    """Those of the ROCm library to which its calls can be forwarded."""
    flags: tuple[str, ...] = ()
    symbol_version: str = ""
    variables: tuple[str, ...] = ()
    undeclared: tuple[str, ...] = ()
    """Functions that only its headers for the device declare."""
    is_only_linked: bool = False
    """It loads, and serves nothing."""
    is_fallback: bool = False
    """NVIDIA's own is used, and the stand-in only lets a program load where that is missing."""


def releases(name: str, *numbers: int) -> tuple[str, ...]:
    return tuple(f"lib{name}.so.{number}" for number in numbers)


linked = functools.partial(Library, is_only_linked=True)

CUDNN_PARTS = ("", "_graph", "_ops", "_cnn", "_adv")

LIBRARIES = [
    Library(
        "blas",
        releases("cublas", 11, 12, 13),
        ("cublas_v2.h", "cublasXt.h"),
        r"cublas(?!Lt)",
        "cublasStatus_t",
        hip_headers=("hipblas/hipblas.h",),
    ),
    Library("blaslt", releases("cublasLt", 12, 13), ("cublasLt.h",), "cublasLt", "cublasStatus_t"),
    Library("fft", releases("cufft", 10, 11, 12), ("cufftXt.h",), "cufft", "cufftResult"),
    Library("rand", releases("curand", 10), ("curand.h",), "curand", "curandStatus_t"),
    Library(
        "sparse",
        releases("cusparse", 12),
        ("cusparse.h",),
        "cusparse",
        "cusparseStatus_t",
        hip_headers=("hipsparse/hipsparse.h",),
    ),
    Library(
        "solver",
        releases("cusolver", 11, 12),
        ("cusolverDn.h", "cusolverSp.h", "cusolverRf.h", "cusolverSp_LOWLEVEL_PREVIEW.h"),
        "cusolver",
        "cusolverStatus_t",
        hip_headers=("hipsolver/hipsolver.h",),
    ),
    Library(
        "dnn", tuple(f"libcudnn{part}.so.9" for part in CUDNN_PARTS), ("cudnn.h",), "cudnn", "cudnnStatus_t"
    ),
    Library(
        "nvml",
        releases("nvidia-ml", 1),
        ("nvml.h",),
        "nvml",
        "nvmlReturn_t",
        symbol_version="NVML",
        flags=("-DNVML_NO_UNVERSIONED_FUNC_DEFS",),
    ),
    Library("nccl", releases("nccl", 2), ("nccl.h", "nccl_device.h"), "nccl", "ncclResult_t"),
    linked("cufile", releases("cufile", 0), ("cufile.h",), "cuFile", "CUfileError_t"),
    linked(
        "cupti",
        releases("cupti", 12, 13),
        ("cupti.h", "cupti_profiler_target.h", "cupti_target.h"),
        "cupti",
        "CUptiResult",
    ),
    linked("sparselt", releases("cusparseLt", 0), ("cusparseLt.h",), "cusparseLt", "cusparseStatus_t"),
    linked("solvermg", releases("cusolverMg", 11, 12), ("cusolverMg.h",), "cusolverMg", "cusolverStatus_t"),
    linked("nvjpeg", releases("nvjpeg", 12, 13), ("nvjpeg.h",), "nvjpeg", "nvjpegStatus_t"),
    linked(
        "nvshmem",
        releases("nvshmem_host", 3),
        ("nvshmem_host.h",),
        r"nvshmem(?!x_qp_|\w+_(warp|block)$)",
        "int",
        symbol_version="NVSHMEM",
        variables=("nvshmem_selected_device_transport",),
        undeclared=("nvshmemid_hostlib_finalize", "nvshmemid_hostlib_init_attr", "nvshmemid_init_status"),
    ),
    linked("nvrtc", releases("nvrtc", 12, 13), ("nvrtc.h",), "nvrtc", "nvrtcResult", is_fallback=True),
]
