"""Install conda-forge packages into a folder, for tools/setup on a machine without micromamba.

conda_install.py PREFIX PACKAGE...
"""

import asyncio
import sys

import rattler


async def install(prefix: str, packages: list[str]) -> None:
    # CONDA_OVERRIDE_CUDA lets a build for CUDA be installed where there is no GPU.
    machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
