"""Where citescout installs from wheels. Run alone, it fails unless this Python is such a place."""

import platform
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]


class Platform(NamedTuple):
    name: str
    triple: str
    """As uv calls it."""
    macos: int = 0


PLATFORMS = (
    Platform("Linux, x86-64", "x86_64-manylinux_2_28"),
    Platform("Linux, Arm", "aarch64-manylinux_2_28"),
    Platform("macOS 13, Intel", "x86_64-apple-darwin", 13),
    Platform("macOS 13, Arm", "aarch64-apple-darwin", 13),
    Platform("macOS 14, Arm", "aarch64-apple-darwin", 14),
    Platform("Windows, x86-64", "x86_64-pc-windows-msvc"),
)


def pythons(macos: int = 0, *, intel: bool = False) -> list[str]:
    """Those in the classifiers, less what ONNX Runtime has no wheel for on an older Mac."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    claimed = [name.rpartition(" ")[2] for name in project["classifiers"] if " :: 3." in name]
    is_older_mac = macos and (intel or macos < 14)
    return claimed[: claimed.index("3.14")] if is_older_mac else claimed


if __name__ == "__main__":
    macos = int(platform.mac_ver()[0].partition(".")[0] or 0)
    usable = pythons(macos, intel=platform.machine() == "x86_64")
    if (this := ".".join(platform.python_version_tuple()[:2])) not in usable:
        sys.exit(f"citescout needs Python {usable[0]} to {usable[-1]} here, and this is {this}.")
