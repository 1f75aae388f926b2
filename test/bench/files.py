"""Whether the time to check a folder grows in step with its files."""

import tempfile
from pathlib import Path

from measure import COMPARISON, compare, print_heading, registry, seconds_of

from schema_files import MONEY, ORDER, Command, write_files

FEW, MANY = 200, 2_000


def repository(size, addition=""):
    """Packages of ten files, in each of which nine import the tenth."""
    files = {}
    for n in range(size):
        package = f"shop{size}_{n // 10}"
        name, text = ("money", MONEY + addition) if n % 10 == 0 else (f"e{n}", ORDER)
        text = text.replace("shop", package).replace("Order", f"E{n}")
        files[f"{package}/{name}.proto"] = text
    return files


def run(options):
    with registry() as cluster, tempfile.TemporaryDirectory() as folder:
        schemareg = Command(cluster.url, folder)

        def write(addition=""):
            for size in (FEW, MANY):
                write_files(Path(folder, str(size)), repository(size, addition))

        def row(state):
            def checking(size):
                def work():
                    assert f"{size} {state}." in schemareg("check", str(size))

                return lambda: seconds_of(work)

            label = (f"`schemareg check`, {MANY:,} files, all {state}", f"{FEW} files")
            compare(label, checking(MANY), checking(FEW), options.rounds, " s", "≤ 12")

        print_heading(*COMPARISON)
        write()
        row("new")
        for size in (FEW, MANY):
            schemareg("push", str(size))
        row("unchanged")
        write("message Tax { int32 percent = 1; }\n")
        row("changed")
