"""Under an Avro schema that is only bytes, a message has no length."""

import io
import json
import re

import fastavro
import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from psycopg.types.json import Jsonb

from avro_schemas import record, register
from cluster import TOP

DECIMAL = json.dumps({"precision": 9, "scale": 2, "logicalType": "decimal", "type": "bytes"})
SERIALIZE = "SELECT schemareg.serialize('t-value', -1, %s)"


@pytest.mark.parametrize(
    ("schema", "raw", "value"),
    [('"bytes"', b"\x02hi", r"\x026869"), (DECIMAL, b"\x01\x00", 2.56)],
)
def test_confluents_serializers_and_ours_read_each_other(http, http_db, schema, raw, value):
    context = SerializationContext("t", MessageField.VALUE)
    with SchemaRegistryClient({"url": http.url}) as client:
        theirs = AvroSerializer(client, schema)(raw, context)
        assert http_db.value("SELECT schemareg.deserialize(%s)", [theirs]) == value
        ours = http_db.value(SERIALIZE, [Jsonb(value)])
        assert (ours, AvroDeserializer(client)(ours, context)) == (theirs, raw)


def test_the_upgrade_notes_convert_a_message_with_a_length(db):
    notes = (TOP / "docs" / "upgrading.md").read_text().partition("schema is `bytes`")[2]
    find_ids, create_function = re.findall("```sql\n(.*?)```", notes, re.DOTALL)[:2]
    ids = [register(db, "t-value", '{"type": "bytes"}'), register(db, "amount", DECIMAL)]
    register(db, "nested", record({"name": "a", "type": "bytes"}))
    assert sorted(db.rows(find_ids)) == [(id, ".") for id in ids]

    db.execute(create_function)
    for size in [0, 1, 63, 64, 20000]:
        message = db.value(SERIALIZE, [Jsonb(r"\x" + "ff" * size)])
        fastavro.schemaless_writer(old := io.BytesIO(), "bytes", b"\xff" * size)
        assert db.value("SELECT without_avro_length(%s)", [message[:5] + old.getvalue()]) == message
