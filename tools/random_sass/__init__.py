"""Seeded random SASS listings, and the launch on which they are free of races."""

from .kernel import kernel, kernel_name
from .launch import launch_file

__all__ = ["kernel_name", "launch_file", "listing"]


def listing(seeds: list[int]) -> str:
    """One code-only listing with a kernel for each seed."""
    return "\n".join([".target sm_89", *map(kernel, seeds)])
