"""Work on a whole registry, at two sizes."""

from measure import figure, load, print_heading, print_row, registry, seconds_of


def dump_and_restore(cluster, size):
    cluster.run("pg_dump", "--format=custom", "--file=dump", "registry")
    copy = cluster.create_database("copy", extension=False)
    cluster.run("pg_restore", "--jobs=2", "--dbname=copy", "dump")
    assert copy.value("SELECT count(*) FROM schemareg.versions") == size


def verify(cluster, size):
    assert cluster.database().rows("SELECT * FROM schemareg.verify_audit()") == []


def whole_registry_work(middle, large, size):
    print_heading("Work", f"{size // 10:,} versions", f"{size:,} versions", "Ratio per version")
    for name, work in [
        ("Import", load),
        ("`pg_dump` and `pg_restore`", dump_and_restore),
        ("`verify_audit()`", verify),
    ]:
        less = seconds_of(lambda work=work: work(middle, size // 10))
        more = seconds_of(lambda work=work: work(large, size))
        print_row(name, f"{figure(less)} s", f"{figure(more)} s", f"**{more / less / 10:.2f}×**")


def run(options):
    with registry() as middle, registry() as large:
        whole_registry_work(middle, large, options.versions)
