"""What `pip install .` builds with: maturin, but with the pinned LLVM in the wheel."""

import shutil
from collections.abc import Mapping
from typing import Any

import bundle_llvm
import maturin  # type: ignore[import-untyped]
from maturin import (
    build_editable,
    build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

BUNDLE = bundle_llvm.ROOT / "python" / "redden" / "llvm"


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    shutil.rmtree(BUNDLE, ignore_errors=True)
    try:
        bundle_llvm.bundle(BUNDLE)
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
    finally:
        shutil.rmtree(BUNDLE, ignore_errors=True)
