"""One very high id never stops other registrations."""

import pytest

from avro_schemas import register
from governed import import_versions

HIGH = 2**30
LAST = 2**31 - 1


def claim(db, subject, id):
    db.execute("SELECT schemareg.set_mode(%s, 'IMPORT')", [subject])
    db.execute("SELECT schemareg.register(%s, '\"int\"', id => %s)", [subject, id])


@pytest.mark.parametrize("id", [HIGH, LAST - 1, LAST])
def test_a_high_id_does_not_move_the_sequence(db, id):
    claim(db, "low", 7)
    claim(db, ":.trial:s", id)
    import_versions(db, {"subject": "s", "version": 1, "id": id, "schema": '"long"'}, {"maxId": id})
    assert [register(db, name, f'"{name}"') for name in ["string", "float"]] == [8, 9]


def test_the_sequence_steps_over_high_ids_when_it_gets_there(db):
    for n, id in enumerate([HIGH - 1, HIGH, HIGH + 1, HIGH + 1, HIGH + 3]):
        claim(db, f":.c{n}:s", id)
    assert [register(db, name, f'"{name}"') for name in ["string", "float"]] == [HIGH + 2, HIGH + 4]
