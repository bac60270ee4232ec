"""Checks that the package and its extras install from wheels on every platform and Python claimed.

    python -m scripts.check_pins [CONSTRAINTS]

The pins are resolved once, into a list of every file that each has. Then an install from that list
is tried for each platform, which needs no network.
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from scripts.supported import PLATFORMS, ROOT, Platform, pythons


def main(constraints: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        lock = Path(scratch, "pylock.toml")
        if fault := resolve(constraints, lock) or unpinned(constraints, lock):
            print(fault)
            return 1
        faults = {
            f"{platform.name}, Python {python}": try_install(lock, platform, python)
            for platform in PLATFORMS
            for python in pythons(platform.macos, intel=platform.triple.startswith("x86_64"))
        }
    for target, fault in faults.items():
        print(f"{target}: {fault or 'ok'}")
    return int(any(faults.values()))


def resolve(constraints: Path, lock: Path) -> str:
    return uv_pip(
        # As `--constraints`, uv would apply one platform's pin to the others.
        *("compile", ROOT / "pyproject.toml", constraints, "--all-extras", "--universal"),
        *("--python-version", f"{pythons()[0]}.0"),  # a pin may need a later patch release
        *("--output-file", lock),
    )


def unpinned(constraints: Path, lock: Path) -> str:
    packages = tomllib.loads(lock.read_text(encoding="utf-8"))["packages"]
    needed = {f"{package['name']}=={package['version']}" for package in packages}
    missing = needed.difference(re.findall(r"\S+==\S+", constraints.read_text(encoding="utf-8")))
    return f"No pin for {', '.join(sorted(missing))}. Run `make pins`." if missing else ""


def try_install(lock: Path, platform: Platform, python: str) -> str:
    return uv_pip(
        *("install", "--dry-run", "--offline", "--only-binary", ":all:", "--requirements", lock),
        *("--python-platform", platform.triple, "--python-version", f"{python}.0"),
        *("--target", lock.with_name("empty")),
        MACOSX_DEPLOYMENT_TARGET=f"{platform.macos}.0",
    )


def uv_pip(*arguments: str | Path, **variables: str) -> str:
    """What went wrong, if anything did."""
    command = [sys.executable, "-m", "uv", "--quiet", "pip", *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    return (done.stderr.strip() or f"uv exited with {done.returncode}") if done.returncode else ""


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "constraints.txt"))
