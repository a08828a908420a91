"""Checks that each platform of docs/architecture.md resolves from wheels, at our versions."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import requires
from itertools import product
from os import environ

PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
)
PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14")
NO_RUNTIME = ("x86_64-apple-darwin", "3.14")  # ONNX Runtime has no wheel
# Pure Python, but it, or what it needs, has no wheel.
LEFT_OUT = ("bioc", "pyspark")


def fault(uv: str, platform: str, python: str) -> str:
    # Those of the installed project, with all extras: uv would build setup.py anew each time.
    lines = "\n".join(r for r in requires("keras-orthner") or () if not r.startswith(LEFT_OUT))
    command = [uv, "pip", "compile", "-", "--constraint", "constraints.txt", "--only-binary=:all:"]
    command += ["--python", sys.executable, "--no-python-downloads"]
    result = subprocess.run(
        [*command, "--python-platform", platform, "--python-version", python],
        input=re.sub(r"""extra == ['"]\w+['"]""", "python_version >= '3'", lines),
        env={**environ, "MACOSX_DEPLOYMENT_TARGET": "14.0"},
        capture_output=True,
        text=True,
    )
    return f"Python {python} on {platform}:\n{result.stderr}" if result.returncode else ""


if __name__ == "__main__":
    with ThreadPoolExecutor(10) as pool:  # they mostly wait for the index
        pairs = (pair for pair in product(PLATFORMS, PYTHONS) if pair != NO_RUNTIME)
        faults = pool.map(lambda pair: fault(sys.argv[1], *pair), pairs)
    sys.exit("\n".join(filter(None, faults)) or 0)
