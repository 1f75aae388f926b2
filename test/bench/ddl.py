"""What the event triggers cost a table that is not bound."""

from measure import COMPARISON, compare, pgbench, print_heading, registry

TABLES = 1000
CREATE = "CREATE TABLE t{} (id bigint PRIMARY KEY, note text)"
MIGRATIONS = {
    "ALTER TABLE": "ALTER TABLE free ALTER note SET NOT NULL;\n"
    "ALTER TABLE free ALTER note DROP NOT NULL;",
    "CREATE and DROP TABLE": "CREATE TABLE passing (id bigint);\nDROP TABLE passing;",
}


def run(options):
    with registry() as ours, registry() as plain:
        plain.database().execute("DROP EXTENSION pg_schemareg")
        plain.restart({"shared_preload_libraries": ""})
        for db in (plain.database(), bound := ours.database()):
            db.execute("CREATE TABLE free (id bigint PRIMARY KEY, note text)")
            for number in range(TABLES):
                db.execute(CREATE.format(number))
        for number in range(TABLES):
            bound.execute("SELECT schemareg.bind_table(%s::regclass)", [f"t{number}"])

        def microseconds(cluster, script):
            cluster.database().execute("VACUUM ANALYZE")
            return lambda: 1e6 / pgbench(cluster, script, "-T", options.seconds)

        print_heading(*COMPARISON)
        for name, script in MIGRATIONS.items():
            label = (f"{name} on an unbound table, with {TABLES:,} bound", "No extension")
            sides = microseconds(ours, script), microseconds(plain, script)
            compare(label, *sides, options.rounds, " µs", "≤ 1.1")
