"""Prints the benchmarks' figures as Markdown tables."""

import argparse
import os
import re
import subprocess
from pathlib import Path

import avro_parse
import ddl
import files
import imports
import payloads
import scale
import speed
import tls
import whole
from measure import COMPARISON, print_heading, registry

SPEED_ROWS = [name for name in vars(speed.Speed) if not name.startswith("_")]
SECTIONS = {
    "avro_parse": avro_parse,
    "tls": tls,
    "ddl": ddl,
    "scale": scale,
    "whole": whole,
    "payloads": payloads,
    "imports": imports,
    "files": files,
}
PARTS = [*SPEED_ROWS, *SECTIONS]


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"of {', '.join(PARTS)}; table is all before scale; by default, all",
    )
    parser.add_argument("--seconds", type=int, default=3, help="the length of a round (3)")
    parser.add_argument("--rounds", type=int, default=5, help="rounds of each side (5)")
    parser.add_argument("--versions", type=int, default=10**6, help="for scale and whole (1000000)")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*PARTS, "table"}:
        parser.error(f"there is no part called {', '.join(sorted(unknown))}")
    if min(options.seconds, options.rounds) < 1 or options.versions < 1000:
        parser.error("it takes at least 1 second, 1 round and 1000 versions")
    if "table" in options.parts:
        options.parts += PARTS[: PARTS.index("scale")]
    return options


def print_machine(options):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    postgres = Path(os.environ["SCHEMAREG_BINDIR"], "postgres")
    version = subprocess.check_output([postgres, "--version"], text=True).split()[2]
    print(
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine},",
        f"PostgreSQL {version}, load average {os.getloadavg()[0]:.1f} at the start;",
        f"medians of {options.rounds} rounds of {options.seconds} s.",
    )


def main():
    options = parse_options()
    parts = options.parts or PARTS
    print_machine(options)
    if rows := [row for row in SPEED_ROWS if row in parts]:
        with registry() as cluster:
            speed.prepare(cluster)
            with speed.nginx_beside(cluster) as nginx_url:
                print_heading(*COMPARISON)
                for row in rows:
                    getattr(speed.Speed(cluster, nginx_url, options), row)()
    for name, section in SECTIONS.items():
        if name in parts:
            section.run(options)


main()
