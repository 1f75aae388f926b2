"""deserialize_row reads a JSON message as deserialize does, whichever parser takes it."""

import pytest
from psycopg import errors

ROW = "SELECT to_jsonb(schemareg.deserialize_row(NULL::t, %s))"


@pytest.fixture
def framed(db):
    db.execute("CREATE TABLE t (n bigint, s text, j jsonb)")
    db.execute("SELECT schemareg.bind_table('t', 't', 'row', 'JSON')")
    id = db.value("SELECT id FROM schemareg.subject_versions")
    return lambda payload: b"\0" + id.to_bytes(4, "big") + payload


@pytest.mark.parametrize(
    ("payload", "row"),
    [
        (rb'{"n": 1, "n": -0, "s": "\ud83d\ude00\n"}', {"n": 0, "s": "\U0001f600\n"}),
        (
            b'{"j": [{"a": [1.5, null]}, true], "n": 1e2}',
            {"n": 100, "j": [{"a": [1.5, None]}, True]},
        ),
        (b'\xef\xbb\xbf{"n": 2}', {"n": 2}),
        (rb'{"n": 3, "other": "\u0000"}', {"n": 3}),
    ],
)
def test_a_message_gives_its_row(db, framed, payload, row):
    assert db.value(ROW, [framed(payload)]) == {"n": None, "s": None, "j": None} | row


@pytest.mark.parametrize("payload", [b'{"n": 1', b'{"n": 1} x', b'{"s": "\xff"}', b'{"s": "\0"}'])
def test_bad_json_is_refused_with_its_place(db, framed, payload):
    with pytest.raises(errors.CheckViolation, match="line 1, column"):
        db.value(ROW, [framed(payload)])


def test_nesting_is_taken_up_to_the_limit(db, framed):
    def nested(depth):
        return framed(b'{"n": 1, "other": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}")

    assert db.value(ROW, [nested(500)])["n"] == 1
    for depth in (501, 1_000_000):
        with pytest.raises(errors.ProgramLimitExceeded, match="500 levels"):
            db.value(ROW, [nested(depth)])
