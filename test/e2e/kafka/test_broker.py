"""Messages through a real broker, between SQL and Confluent's clients in three languages.

Every client logs in by token.  A job names topics, and has a note to produce or a count to consume.
"""

import json
import os
import subprocess
import uuid
from pathlib import Path

import pytest
from broker import running_broker
from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient, NewTopic
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.schema_registry.rule_registry import RuleRegistry
from confluent_kafka.schema_registry.rules.encryption.encrypt_executor import (
    FieldEncryptionExecutor,
)
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, json_format, message_factory
from psycopg.types.json import Jsonb

import tokens
from avro_schemas import field, record
from encrypting import LATEST, encrypting_rules

pytestmark = pytest.mark.kafka

AVRO = record(
    "author", field("email", **{"confluent:tags": ["PII"]}), field("stars", "int"), name="Note"
)
PROTO = 'syntax = "proto3"; message Note { string author = 1; string email = 2; int32 stars = 3; }'
JSON = json.dumps(
    {"type": "object", "required": ["author"], "properties": {"stars": {"type": "integer"}}}
)
SCHEMAS = {"avro": AVRO, "protobuf": PROTO, "json": JSON}


def note_by(author):
    return {"author": author, "email": f"{author}é@example.com", "stars": -len(author)}


def send(job, messages):
    producer = Producer({"bootstrap.servers": job["broker"]})
    for topic, message in messages:
        producer.produce(topic, message)
    assert producer.flush(30) == 0


def receive(job):
    settings = {"group.id": str(uuid.uuid4()), "auto.offset.reset": "earliest"}
    consumer = Consumer({"bootstrap.servers": job["broker"], **settings})
    consumer.subscribe(job["topics"])
    messages = [(each.topic(), each.value()) for each in consumer.consume(job["count"], 60)]
    consumer.close()
    return messages


def python(job):
    login = {"credentials.source": "STATIC_TOKEN", "token": job["token"], "logical.cluster": "c"}
    login = {f"bearer.auth.{name}": value for name, value in login.items()}
    client = SchemaRegistryClient({"url": job["url"], "bearer.auth.identity.pool.id": "p", **login})
    files = descriptor_pb2.FileDescriptorSet.FromString(Path(job["descriptors"]).read_bytes())
    note_class = message_factory.GetMessages(files.file)["Note"]
    rules = RuleRegistry()
    rules.register_executor(FieldEncryptionExecutor())
    encryption = {"rule_conf": {"secret": job["secret"]}, "rule_registry": rules}

    def write(topic):
        context, note = SerializationContext(topic, MessageField.VALUE), dict(job["note"])
        if topic == "protobuf":
            return ProtobufSerializer(note_class, client, LATEST)(note_class(**note), context)
        if topic == "json":
            return JSONSerializer(None, client, conf=LATEST)(note, context)
        return AvroSerializer(client, conf=LATEST, **encryption)(note, context)

    def read(topic, data):
        context = SerializationContext(topic, MessageField.VALUE)
        if topic == "protobuf":
            reader = ProtobufDeserializer(note_class, schema_registry_client=client)
            return json_format.MessageToDict(reader(data, context))
        if topic == "json":
            return JSONDeserializer(None, schema_registry_client=client)(data, context)
        return AvroDeserializer(client, **encryption)(data, context)

    if "note" in job:
        return send(job, [(topic, write(topic)) for topic in job["topics"]])
    return [[topic, read(topic, data)] for topic, data in receive(job)]


def run(command, job):
    options = {"stdout": subprocess.PIPE, "encoding": "utf-8", "timeout": 120}
    printed = subprocess.run(command, input=json.dumps(job), check=True, **options).stdout
    return [json.loads(line) for line in printed.splitlines()]


def javascript(job):
    return run(["node", Path(__file__).with_name("client.cjs")], job)


def go(job):
    return run([os.environ["SCHEMAREG_GO_CLIENT"]], job)


@pytest.fixture(scope="module")
def cluster(new_module_cluster):
    return new_module_cluster().serve()


@pytest.fixture(scope="module")
def job(cluster, tmp_path_factory):
    folder, key, db = tmp_path_factory.mktemp("broker"), tokens.Key("k"), cluster.database()
    db.execute("CREATE ROLE apps IN ROLE schemareg_writer")
    tokens.publish(cluster, key)
    cluster.reload({**tokens.settings("app=apps"), "schemareg.http_anonymous_role": ""})
    for topic, text in SCHEMAS.items():
        db.execute("SELECT schemareg.register(%s, %s, %s)", [f"{topic}-value", text, topic.upper()])
    db.execute(
        "SELECT schemareg.register('secret-value', %s, rule_set => %s)",
        [AVRO, Jsonb(encrypting_rules())],
    )
    (folder / "note.proto").write_text(PROTO)
    subprocess.run(["protoc", "--descriptor_set_out=note.pb", "note.proto"], cwd=folder, check=True)
    with running_broker(folder) as broker, cluster.http() as http:
        admin = AdminClient({"bootstrap.servers": broker})
        for created in admin.create_topics([NewTopic(t, 1) for t in [*SCHEMAS, "secret"]]).values():
            created.result()
        assert http.get("/subjects").status_code == 401
        login = {"url": cluster.url, "token": key.token("app"), "secret": "mysecret"}
        yield {"broker": broker, "descriptors": str(folder / "note.pb"), **login}


def exchange(job, clients, topics):
    """Each client writes a note to each topic, and then reads them all."""
    for client in clients:
        client(job | {"topics": topics, "note": note_by(client.__name__)})
    expected = [[topic, note_by(client.__name__)] for topic in sorted(topics) for client in clients]
    for client in clients:
        read = client(job | {"topics": topics, "count": len(expected)})
        assert sorted(read, key=lambda each: each[0]) == expected, client.__name__


def test_each_reads_what_the_others_wrote_in_every_format(cluster, job):
    db = cluster.database()

    def sql(job):
        if "note" not in job:
            return [[t, db.value("SELECT schemareg.deserialize(%s)", [m])] for t, m in receive(job)]
        write = "SELECT schemareg.serialize(%s, -1, %s)"
        return send(
            job, [(t, db.value(write, [f"{t}-value", Jsonb(job["note"])])) for t in job["topics"]]
        )

    exchange(job, [python, javascript, go, sql], list(SCHEMAS))


def test_python_and_javascript_exchange_encrypted_fields(cluster, job):
    exchange(job, [python, javascript], ["secret"])
    on_the_wire = receive(job | {"topics": ["secret"], "count": 2})
    assert [b"example.com" in message for _, message in on_the_wire] == [False, False]
    created = "SELECT action, actor, login FROM schemareg.audit_log WHERE relation = 'deks'"
    assert cluster.database().rows(created) == [("create_dek", "apps", "app")]
