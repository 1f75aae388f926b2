"""A request reads about as many rows as it answers with, however large the registry is."""

import pytest

# Rows that carry their audit position are taken as a restore, which is quick.  Half of the
# versions are in the subject "deep", and the rest in subjects of five, some of them in a context.
FILL = """
    ALTER TABLE schemareg.versions DISABLE TRIGGER derive;

    INSERT INTO schemareg.schemas (id, context, guid, schema_type, schema, sha256, ref_keys,
                                   audit_seq)
    SELECT n, CASE WHEN n > {count} * 0.9 THEN '.c' ELSE '.' END, md5(n::text)::uuid, 'AVRO',
           '"int"', '', CASE WHEN n % 10 = 0 THEN ARRAY[n - 1] END, n
    FROM generate_series(1, {count}) AS n;

    INSERT INTO schemareg.versions (key, subject, version, context, id, state, imported, identity,
                                    created_at, created_by, changed_at, audit_seq)
    SELECT id, CASE WHEN id <= {count} / 2 THEN 'deep'
                    ELSE CASE context WHEN '.' THEN 's' ELSE ':.c:s' END
                         || (id - {count} / 2) / 5 END,
           CASE WHEN id <= {count} / 2 THEN id ELSE id % 5 + 1 END, context, id, 'live', false, id,
           now(), 'postgres', now(), id
    FROM schemareg.schemas;

    INSERT INTO schemareg.contexts VALUES ('.c', 1)
"""

GUID_OF_7 = "8f14e45fceea167a5a36dedd4bea2543"

TARGETS = [
    "/subjects?limit=10",
    "/subjects?subjectPrefix=d",
    "/subjects?subjectPrefix=&limit=10&deleted=true",
    "/subjects?subjectPrefix=:*:s1&limit=10",
    "/subjects?subjectPrefix=deep&deletedOnly=true",
    "/subjects/deep/versions?limit=10",
    "/subjects/deep/versions/latest",
    "/subjects/deep/versions/9/referencedby",
    "/subjects/s1/versions",
    "/schemas?limit=10",
    "/schemas?subjectPrefix=:.c:&limit=10&aliases=true",
    "/schemas?latestOnly=true&limit=10",
    "/schemas/ids/7?subject=s1",
    "/schemas/ids/7/subjects",
    "/schemas/ids/7/versions?deleted=true",
    "/schemas/ids/7?fetchMaxId=true",
    f"/schemas/guids/{GUID_OF_7}",
    f"/schemas/guids/{GUID_OF_7}/ids",
    "/contexts",
]

ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = 'schemareg'::regnamespace
"""


def rows_read(connection, target):
    with connection.transaction():
        (before,) = connection.execute(ROWS_READ).fetchone()
        answer = connection.execute("SELECT * FROM schemareg.rest('GET', %s)", [target]).fetchone()
        assert answer[0] == 200, (target, answer)
        return connection.execute(ROWS_READ).fetchone()[0] - before


@pytest.mark.parametrize("count", [20_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_reads_stay_small(db, count):
    # Plans are kept, so make some while the tables are still empty.
    early = db.connect()
    for target in TARGETS:
        early.execute("SELECT schemareg.rest('GET', %s)", [target])
    db.execute(FILL.format(count=count))

    for step, connection in [("SELECT", early), ("SELECT", db.connect()), ("ANALYZE", early)]:
        db.execute(step)
        counts = {target: rows_read(connection, target) for target in TARGETS}
        assert sum(counts.values()) > 0
        assert {target: rows for target, rows in counts.items() if rows > 1000} == {}
