"""Installing other people's prebuilt programs, each into its own folder of the toolchain."""

import fcntl
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

DATA_HOME = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
TOOLCHAIN = DATA_HOME / "redden" / "toolchain"
CONDA_INSTALL = Path(__file__).resolve().parent.parent / "conda_install.py"
RATTLER = "py-rattler==0.28.0"
# conda-forge offers its CUDA builds only to a machine that has, or claims, a driver as new as they are.
CLAIMED_DRIVER = {"CONDA_OVERRIDE_CUDA": "12.9"}


@dataclass(frozen=True)
class Packages:
    """Exact versions. pip adds no dependencies, so `pypi` lists all that the program needs."""

    pypi: tuple[str, ...]
    conda: tuple[str, ...] = ()


@dataclass(frozen=True)
class Installation:
    folder: Path

    @property
    def venv(self) -> Path:
        return self.folder / "python"

    @property
    def python(self) -> Path:
        return self.venv / "bin" / "python"

    @property
    def conda(self) -> Path:
        return self.folder / "conda"


def install(name: str, packages: Packages) -> Installation:
    """Does nothing if these very packages are there already."""
    installation = Installation(TOOLCHAIN / f"real-{name}")
    receipt = installation.folder / "installed"
    wanted = f"{packages} for Python {sys.version_info.major}.{sys.version_info.minor}\n"
    TOOLCHAIN.mkdir(parents=True, exist_ok=True)
    with installation.folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if receipt.exists() and receipt.read_text() == wanted:
            return installation
        names = " ".join(packages.conda + packages.pypi)
        print(f"installing {names} into {installation.folder}; their own licences apply", file=sys.stderr)
        # The receipt goes first and comes last, so an interrupted installation cannot pass for a whole one.
        receipt.unlink(missing_ok=True)
        if installation.folder.exists():
            shutil.rmtree(installation.folder)
        subprocess.run([sys.executable, "-m", "venv", installation.venv], check=True)
        pip_install(installation, packages.pypi)
        if packages.conda:
            conda_install(installation, packages.conda)
        receipt.write_text(wanted)
    return installation


def pip_install(installation: Installation, packages: tuple[str, ...]) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-compile", "--only-binary=:all:"]
    subprocess.run([installation.python, "-m", "pip", "install", *options, *packages], check=True)


def conda_install(installation: Installation, packages: tuple[str, ...]) -> None:
    if shutil.which("micromamba"):
        command = ["micromamba", "create", "--yes", "--quiet", "--override-channels"]
        command += ["--channel", "conda-forge", "--prefix"]
    else:
        pip_install(installation, (RATTLER,))
        command = [str(installation.python), str(CONDA_INSTALL)]
    subprocess.run([*command, installation.conda, *packages], env=os.environ | CLAIMED_DRIVER, check=True)
