"""Topics as channels, their subjects as messages, and declared consumers as operations."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from schemareg.asyncapi.json_schema import embed
from schemareg.asyncapi.protobuf import outline
from schemareg.client import Record, Registry
from schemareg.terminal import with_progress

# As Kafka's serializers name subjects by default, with the characters that a topic can have.
TOPIC_SUBJECT = re.compile(r"(?::[^:]*:)?([A-Za-z0-9._-]+)-(key|value)")
AVRO_FORMAT = "application/vnd.apache.avro+json;version=1.9.0"
JSON_FORMAT = "application/schema+json;version=draft-07"
CONTENT_TYPES = {
    "AVRO": "application/vnd.apache.avro+binary",
    "JSON": "application/json",
    "PROTOBUF": "application/x-protobuf",
}
WIRE_FORMAT = {"schemaIdLocation": "payload", "schemaIdPayloadEncoding": "confluent"}


def add(table: Record, name: str, value: Record) -> str:
    """Under a key of the characters that AsyncAPI allows, which is returned."""
    key = stem = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    while key in table:
        key = f"{stem}_{len(table)}" if key == stem else key + "_"
    table[key] = value
    return key


def by_subject(rows: Iterable[Record]) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["subject"]].append(row)
    return groups


@dataclass
class Schemas:
    """The document's components.schemas."""

    registry: Registry
    components: Record = field(default_factory=dict)
    places: dict[tuple[str, int], str] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)

    def place_of(self, subject: str, number: int) -> str:
        if (subject, number) not in self.places:
            component: Record = {}
            place = "#/components/schemas/" + add(
                self.components, f"{subject}.v{number}", component
            )
            self.places[subject, number] = place
            component |= self.read(subject, number, place)
        return self.places[subject, number]

    def read(self, subject: str, number: int, place: str) -> Record:
        route = ("subjects", subject, "versions", number)
        version = self.registry.call(
            "GET", *route, format="resolved", referenceFormat="qualified", deleted="true"
        )
        kind = self.formats[place] = version.get("schemaType", "AVRO")
        origin = {"subject": subject, "version": number, "id": version["id"], "schemaType": kind}
        if kind == "PROTOBUF":
            schema = outline(self.registry.own("GET", *route, "fields"))
        else:
            schema = json.loads(version["schema"])
        if kind == "JSON":
            imports = {
                each["name"]: self.place_of(each["subject"], each["version"]) + "/schema"
                for each in version.get("references", [])
            }
            embed(schema, place + "/schema", imports)
        schema_format = AVRO_FORMAT if kind == "AVRO" else JSON_FORMAT
        return {"schemaFormat": schema_format, "schema": schema, "x-schema-registry": origin}


def message_of(topic: str, parts: dict[str, Record], schemas: Schemas) -> Record:
    places = {
        part: schemas.place_of(row["subject"], row["latest_version"]) for part, row in parts.items()
    }
    message: Record = {"name": topic, "bindings": {"kafka": dict(WIRE_FORMAT)}}
    if "key" in places:
        message["bindings"]["kafka"]["key"] = {"$ref": places["key"]}
    if "value" in places:
        message["contentType"] = CONTENT_TYPES[schemas.formats[places["value"]]]
        message["payload"] = {"$ref": places["value"]}
        message["x-compatibility"] = parts["value"]["compatibility"]
    return message


def owner_tag(role: str, owners: Iterable[Record]) -> Record:
    ways = sorted({row["contact"] for row in owners if row["role"] == role and row["contact"]})
    return {"name": f"owner:{role}"} | ({"description": ", ".join(ways)} if ways else {})


def receivers(topic: str, rows: Iterable[Record]) -> Iterable[tuple[str, Record]]:
    """One operation for each consumer, whether it has declared the key, the value or both."""
    reads = defaultdict(list)
    for row in rows:
        reads[row["consumer"]].append({key: row[key] for key in ("subject", "version", "fields")})
    for consumer, declared in reads.items():
        yield (
            f"{consumer}.receives.{topic}",
            {
                "action": "receive",
                "title": f"{consumer} reads {topic}",
                "channel": {"$ref": f"#/channels/{topic}"},
                "tags": [{"name": f"consumer:{consumer}"}],
                "x-reads": declared,
            },
        )


def describe_topics(registry: Registry, pattern: str | None) -> Record:
    """The members "channels", "operations" and "components"."""
    topics: dict[str, dict[str, Record]] = defaultdict(dict)
    for row in registry.subjects(pattern):
        if match := TOPIC_SUBJECT.fullmatch(row["subject"]):
            topics[match[1]][match[2]] = row
    owners = registry.own("GET", "owners")
    consumers = by_subject(registry.own("GET", "consumers"))

    schemas = Schemas(registry)
    channels: Record = {}
    operations: Record = {}
    messages: Record = {}
    for topic, parts in with_progress("Topics read", topics.items(), len(topics)):
        subjects = [row["subject"] for row in parts.values()]
        messages[topic] = message_of(topic, parts, schemas)
        channels[topic] = {
            "address": topic,
            "messages": {topic: {"$ref": f"#/components/messages/{topic}"}},
        }
        if roles := sorted({role for row in parts.values() for role in row["owners"]}):
            channels[topic]["tags"] = [owner_tag(role, owners) for role in roles]
        declared = (row for subject in subjects for row in consumers[subject])
        for name, operation in receivers(topic, declared):
            add(operations, name, operation)
    components = {"messages": messages, "schemas": schemas.components}
    return {"channels": channels, "operations": operations, "components": components}
