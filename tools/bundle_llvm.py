"""Copy the pinned LLVM, the libraries that it needs and their licences from conda-forge into a folder.

bundle_llvm.py FOLDER
"""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import conda_install

ROOT = Path(__file__).resolve().parent.parent
# A build that needs no ICU, which would be a fifth of the wheel.
LIBXML2 = "libxml2-16 ==2.15.4 hbdfff7e_1"


def pinned_package() -> str:
    source = (ROOT / "crates" / "compiler" / "src" / "find.rs").read_text(encoding="utf-8")
    constants = dict(re.findall(r'const PINNED_(\w+): &str = "(.*)";', source))
    return "{PACKAGE} =={VERSION}".format_map(constants)


def needed_libraries(prefix: Path) -> dict[str, Path]:
    """By the name that the loader asks for. A wheel cannot hold links."""
    (llvm,) = (path for path in (prefix / "lib").glob("libLLVM.so.*") if not path.is_symlink())
    found = re.findall(r"(\S+) => (.+) \(0x", subprocess.check_output(["ldd", llvm], text=True))
    libraries = {name: Path(path).resolve() for name, path in found}
    return {llvm.name: llvm} | {name: path for name, path in libraries.items() if path.is_relative_to(prefix)}


def copy_out(prefix: Path, folder: Path) -> None:
    packages = [json.loads(record.read_bytes()) for record in sorted((prefix / "conda-meta").glob("*.json"))]
    folder.mkdir(parents=True)
    notices = []
    for name, path in needed_libraries(prefix).items():
        file = str(path.relative_to(prefix))
        (package,) = (package for package in packages if file in package["files"])
        # The installed copy may have this machine's prefix written into it.
        unpacked = Path(package["extracted_package_dir"])
        subprocess.run(["strip", "--strip-unneeded", unpacked / file, "-o", folder / name], check=True)
        for licences in unpacked.glob("*/licenses"):
            shutil.copytree(licences, folder / "licences" / package["name"], dirs_exist_ok=True)
        build = "{name} {version}, build {build}".format_map(package)
        notices.append(f"{name}: from conda-forge's {build}; {package['license']}\n")
    (folder / "licences" / "NOTICE").write_text("".join(notices), encoding="utf-8")


def bundle(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as prefix:
        asyncio.run(conda_install.install(prefix, [pinned_package(), LIBXML2]))
        copy_out(Path(prefix).resolve(), folder)


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
