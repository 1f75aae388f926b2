"""The seven levels against a model, and levels over time."""

import json
import random

import psycopg

from avro_schemas import field, record, register
from cluster import wait_until


def set_level(db, subject, level):
    db.execute("SELECT schemareg.set_compatibility(%s, %s)", [subject, level])


def accepts(db, subject, schema):
    """Whether the schema registers, which is_compatible must have foretold."""
    verdict = db.value("SELECT schemareg.is_compatible(%s, %s)", [subject, schema])
    try:
        register(db, subject, schema)
    except psycopg.errors.CheckViolation:
        assert not verdict
        return False
    assert verdict
    return True


def test_verdicts_follow_a_model_of_the_levels(db):
    """With string fields only, a reader fails just when it requires a field that is not written."""
    rng = random.Random(2)

    def reads(reader, writer):
        return all(name in writer for name, required in reader.items() if required)

    for level in ("BACKWARD", "FORWARD", "FULL"):
        for subject in (level, f"{level}_TRANSITIVE"):
            set_level(db, subject, subject)
            history = []
            for _ in range(40):
                new = {name: rng.random() < 0.3 for name in "abcd" if rng.random() < 0.75}
                fields = [n if required else field(n, default="") for n, required in new.items()]
                expected = new in history or all(
                    (level == "FORWARD" or reads(new, old))
                    and (level == "BACKWARD" or reads(old, new))
                    for old in (history if subject != level else history[-1:])
                )
                assert accepts(db, subject, record(*fields)) == expected, (subject, history, new)
                if expected and new not in history:
                    history.append(new)
            assert len(history) > 1


def test_a_temporary_level_lapses_without_a_write(db):
    db.execute("SELECT schemareg.set_default_compatibility('FULL')")
    set_level(db, "own", "FORWARD")
    with db.connect(autocommit=False) as connection:
        for subject in ("own", "inherited"):
            connection.execute(
                "SELECT schemareg.set_compatibility(%s, 'NONE', 'incident', "
                "clock_timestamp() + '2 s')",
                [subject],
            )
        head = connection.execute("SELECT seq FROM schemareg.audit_head()").fetchone()[0]

        def levels():
            query = "SELECT schemareg.get_compatibility(s) FROM unnest('{own,inherited}'::text[]) s"
            return [level for (level,) in connection.execute(query)]

        assert levels() == ["NONE", "NONE"]
        wait_until(lambda: levels() == ["FORWARD", "FULL"], "the lapse, within the transaction")
    assert db.value("SELECT seq FROM schemareg.audit_head()") == head


def test_a_history_longer_than_the_cache_is_checked_whole_and_evicts_nothing(db):
    def version(number, type="int"):
        field = {"name": f"f{number}", "type": type, "default": 0}
        return json.dumps({"type": "record", "name": "R", "fields": [field]})

    db.execute("SELECT schemareg.register('s', %s)", [version(0, "long")])
    for number in range(1, 60):
        db.execute("SELECT schemareg.register('s', %s)", [version(number)])
    db.execute("SELECT schemareg.set_compatibility('s', 'BACKWARD_TRANSITIVE')")
    db.execute("SELECT schemareg.register('hot', '\"string\"')")

    with db.connect() as session:
        session.execute("SET schemareg.schema_cache_size = '256kB'")
        use_hot = "SELECT schemareg.is_valid('hot', '\"a\"')"
        reads = "SELECT idx_scan FROM pg_stat_xact_user_tables WHERE relname = 'schemas'"
        check = "SELECT schemareg.is_compatible('s', %s)"
        session.execute("BEGIN; " + use_hot)
        assert session.execute(check, [version(0, "long")]).fetchone() == (True,)
        assert session.execute(check, [version(0)]).fetchone() == (False,)
        before = session.execute(reads).fetchone()
        session.execute(use_hot)
        assert session.execute(reads).fetchone() == before
