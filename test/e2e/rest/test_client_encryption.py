"""Field encryption and associations, with Confluent's Python serializers as they come."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.serialization import SerializationError

from encrypting import CUSTOMER, LATEST, SCHEMA, consume, encrypting_rules, produce, through

DEKS = "/dek-registry/v1/keks/pii/deks"
CLEAR = CUSTOMER["email"].encode()


@pytest.mark.parametrize("algorithm", ["AES128_GCM", "AES256_GCM", "AES256_SIV"])
def test_only_the_tagged_field_is_hidden(api, algorithm):
    api.register("customers-value", SCHEMA, ruleSet=encrypting_rules(dek_algorithm=algorithm))
    message = produce(api.url)
    assert CLEAR not in message
    assert api.db.value("SELECT schemareg.deserialize(%s)", [message])["id"] == 7
    assert consume(api.url, message) == CUSTOMER
    assert api.db.rows("SELECT kek_name, subject, algorithm FROM schemareg.deks") == [
        ("pii", "customers-value", algorithm)
    ]


def test_a_whole_json_payload_is_hidden(api):
    rules = encrypting_rules(payload=True)
    api.register("c-value", json.dumps({"type": "object"}), schemaType="JSON", ruleSet=rules)
    message = through(api.url, partial(JSONSerializer, None), CUSTOMER, "c", conf=LATEST)
    assert b"email" not in message
    assert through(api.url, partial(JSONDeserializer, None, None), message, "c") == CUSTOMER


def test_producers_that_start_together_agree_on_one_key(api):
    api.register("customers-value", SCHEMA, ruleSet=encrypting_rules())
    with ThreadPoolExecutor(4) as pool:
        messages = list(pool.map(produce, [api.url] * 4))
    assert [consume(api.url, message) for message in messages] == [CUSTOMER] * 4


def test_a_key_is_rotated_by_age_and_old_messages_stay_readable(api):
    api.register("customers-value", SCHEMA, ruleSet=encrypting_rules(dek_expiry_days="30"))
    messages = [produce(api.url, days=days) for days in (0, 29)]
    assert api.read(f"{DEKS}/customers-value/versions") == [1]
    messages.append(produce(api.url, days=31))
    assert api.read(f"{DEKS}/customers-value/versions") == [1, 2]
    assert [consume(api.url, message) for message in messages] == [CUSTOMER] * 3


def test_a_soft_delete_stops_producers_and_a_permanent_one_consumers(api):
    api.register("customers-value", SCHEMA, ruleSet=encrypting_rules())
    message = produce(api.url)
    api.delete(f"{DEKS}/customers-value").raise_for_status()
    with pytest.raises(SerializationError):
        produce(api.url)
    assert consume(api.url, message) == CUSTOMER
    api.delete(f"{DEKS}/customers-value?permanent=true").raise_for_status()
    with pytest.raises(SerializationError):
        consume(api.url, message)


def test_the_default_naming_strategy_follows_an_association(api):
    id = api.register(":.crm:customer", SCHEMA, ruleSet=encrypting_rules())["id"]
    api.db.execute("SELECT schemareg.create_association('eu.customers', ':.crm:customer')")
    message = produce(api.url, "eu.customers")
    assert int.from_bytes(message[1:5]) == id
    assert consume(api.url, message, "eu.customers") == CUSTOMER
    assert api.read(DEKS) == [":.crm:customer"]
