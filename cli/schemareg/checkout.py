"""Running from a clone, on a Python that may not have the package's libraries."""

import hashlib
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1]


def has_libraries() -> bool:
    """A distribution's own copies are often too old, so their versions count too."""
    from importlib.metadata import PackageNotFoundError, version

    least = {"click": (8, 2), "httpx": (0, 28), "pathspec": (1, 0), "pyyaml": (6,), "rich": (13,)}
    try:
        found = {name: tuple(map(int, version(name).split(".")[:2])) for name in least}
    except (PackageNotFoundError, ValueError):
        return False
    has_toml = any(map(importlib.util.find_spec, ("tomllib", "tomli")))
    return has_toml and all(found[name] >= least[name] for name in least)


def require_libraries() -> None:
    """Return if they are here.  Otherwise run the same script again in a cached environment."""
    if has_libraries():
        return
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pg_schemareg"
    digest = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes() + sys.version.encode())
    folder = cache / f"cli-{digest.hexdigest()[:12]}"
    if Path(sys.prefix) == folder:
        return
    python = folder / "bin" / "python"
    if not (folder / ".complete").exists():
        print(f"Installing the command's libraries into {folder}", file=sys.stderr)
        for command in (
            [sys.executable, "-m", "venv", str(folder)],
            [
                str(python),
                "-m",
                "pip",
                "install",
                "-q",
                "--disable-pip-version-check",
                str(PROJECT),
            ],
        ):
            if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
                print(f"That failed. Install them with: pip install {PROJECT}", file=sys.stderr)
                sys.exit(2)
        (folder / ".complete").touch()
    os.execv(python, [str(python), *sys.argv])
