"""We read and write jsonb and numeric as they are stored.  PostgreSQL's functions judge that."""

import json
from random import Random

from avro_schemas import register

EDGES = [
    "0",
    "-0",
    "0.0",
    "-0.000",
    "1e3",
    "1E-20",
    "10000",
    "0.0001",
    str(2**63 - 1),
    str(-(2**63)),
]


def digits(random, most):
    return "".join(random.choices("0000123456789", k=random.randint(1, most)))


def invent(random, depth=0):
    kind = random.randrange(7 if depth < 3 else 5)
    sign, whole = random.choice(["", "-"]), int(digits(random, 22))
    if kind < 5:
        scalar = random.choice([None, True, False, "", "é" * random.randrange(9), "a\n"])
        fraction = f"{sign}{whole % 10 ** random.randrange(20)}.{digits(random, 19)}"
        return [f"{sign}{whole}", fraction, random.choice(EDGES), json.dumps(scalar), '"abc"'][kind]
    items = [invent(random, depth + 1) for _ in range(random.choice([0, 1, 3, 5, 40 // 3**depth]))]
    if kind == 5:
        return f"[{','.join(items)}]"
    return "{" + ",".join(f'"{digits(random, 3)}":{item}' for item in items) + "}"


def test_values_come_back_byte_for_byte(db):
    frame = b"\0" + register(db, "s", "{}", "JSON").to_bytes(4, "big")
    texts = [invent(Random(seed)) for seed in range(3000)]
    # Records are compared by their stored bytes with *<>.
    differing = """
        SELECT text FROM unnest(%s::text[]) text, LATERAL (VALUES
            (schemareg.deserialize(%s || convert_to(text, 'UTF8'))),
            (convert_from(substr(schemareg.serialize('s', 1, text::jsonb), 6), 'UTF8')::jsonb)
        ) ours (value)
        WHERE ROW(value)::record *<> ROW(text::jsonb)::record
    """
    assert db.column(differing, [texts, frame]) == []
    assert db.value("SELECT ROW('1.0'::jsonb)::record *<> ROW('1.00'::jsonb)::record")


def test_damaged_json_is_read_or_refused_as_postgres_does(db):
    frame = b"\0" + register(db, "s", "{}", "JSON").to_bytes(4, "big")
    db.execute(
        """CREATE FUNCTION parsed(text) RETURNS jsonb LANGUAGE plpgsql AS
        'BEGIN RETURN $1::jsonb; EXCEPTION WHEN data_exception THEN RETURN NULL; END'"""
    )
    texts = []
    for seed in range(3000):
        random = Random(seed)
        text = invent(random, depth=2)
        text = text.replace("\\", "") if seed % 2 else text
        at = random.randrange(len(text))
        damage = random.choice(['"', '""', "\\", '\\"', ":", ",", "\t", "é", ""])
        texts.append(text[:at] + damage + text[at + random.randrange(3) :])
    outcomes = db.rows(
        """SELECT text, parsed(text)::text, ours.value::text FROM unnest(%s::text[]) text,
        schemareg.try_deserialize(%s || convert_to(text, 'UTF8')) ours""",
        [texts, frame],
    )
    assert [text for text, expected, ours in outcomes if ours != expected] == []
    assert 300 < sum(expected is None for _, expected, _ in outcomes) < 2700
