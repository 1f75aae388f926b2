"""Other builds of the extension than the one that scripts/test has installed."""

import os
import subprocess

from cluster import TOP

INSTALL = """
    set -euo pipefail
    source "$1/scripts/lib/packages.sh"
    source "$1/scripts/lib/cluster.sh"
    install_build_packages >&2
    install_privately "$2" >&2
    echo "$bindir"
"""


def install_tree(tree, prefix, **variables):
    """Build a source tree into a copy of PostgreSQL under prefix, and return its bindir."""
    prefix.chmod(0o755)
    return subprocess.run(
        ["bash", "-c", INSTALL, "install", TOP, prefix],
        cwd=tree,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.strip()
