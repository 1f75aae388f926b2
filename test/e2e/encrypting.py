"""Confluent's Python serializers with its ENCRYPT rules and its local KMS."""

import json

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.rule_registry import RuleRegistry
from confluent_kafka.schema_registry.rules.encryption.encrypt_executor import (
    Clock,
    EncryptionExecutor,
    FieldEncryptionExecutor,
)
from confluent_kafka.schema_registry.rules.encryption.localkms.local_driver import LocalKmsDriver
from confluent_kafka.serialization import MessageField, SerializationContext

LocalKmsDriver.register()

CUSTOMER = {"id": 7, "email": "someone@example.com"}
FIELDS = [
    {"name": "id", "type": "int"},
    {"name": "email", "type": "string", "confluent:tags": ["PII"]},
]
SCHEMA = json.dumps({"type": "record", "name": "Customer", "fields": FIELDS})


def encrypting_rules(payload=False, **params):
    """The parameters are named without "encrypt.", and with _ for a dot."""
    params = {"kek_name": "pii", "kms_type": "local-kms", "kms_key_id": "key-1"} | params
    params = {f"encrypt.{name.replace('_', '.')}": value for name, value in params.items()}
    rule = {"name": "hide", "kind": "TRANSFORM", "mode": "WRITEREAD", "params": params}
    if payload:
        return {"encodingRules": [rule | {"type": "ENCRYPT_PAYLOAD"}]}
    return {"domainRules": [rule | {"type": "ENCRYPT", "tags": ["PII"]}]}


class Later(Clock):
    def __init__(self, days):
        self.days = days

    def now(self):
        return super().now() + self.days * 86_400_000


def through(url, make, data, topic, secret="mysecret", days=0, **options):
    """One message through a serializer or deserializer that has nothing cached."""
    rules = RuleRegistry()
    rules.register_executor(FieldEncryptionExecutor(Later(days)))
    rules.register_executor(EncryptionExecutor(Later(days)))
    with SchemaRegistryClient({"url": url, "max.retries": 0}) as client:
        serde = make(client, rule_conf={"secret": secret}, rule_registry=rules, **options)
        return serde(data, SerializationContext(topic, MessageField.VALUE))


LATEST = {"auto.register.schemas": False, "use.latest.version": True}


def produce(url, topic="customers", **options):
    return through(url, AvroSerializer, dict(CUSTOMER), topic, conf=LATEST, **options)


def consume(url, message, topic="customers", **options):
    return through(url, AvroDeserializer, message, topic, **options)
