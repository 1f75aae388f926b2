"""Every method of Confluent's Python client that its community server answers."""

import asyncio
import json

import pytest
from api import record, referrer
from confluent_kafka.schema_registry import (
    AsyncSchemaRegistryClient,
    ConfigCompatibilityLevel,
    Metadata,
    MetadataProperties,
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    SchemaRegistryError,
    ServerConfig,
)
from confluent_kafka.schema_registry.common.schema_registry_client import (
    AssociationCreateOrUpdateInfo,
    AssociationCreateOrUpdateRequest,
)

NOT_REQUESTS = {"config", "new_client", "clear_caches", "clear_latest_caches"}


class Uncached:
    """A client that asks the server each time, and notes the methods that were called."""

    def __init__(self, client):
        self.client = client
        self.called = set()

    def __getattr__(self, name):
        self.called.add(name)
        self.client.clear_caches()
        return getattr(self.client, name)


def refusal(method, *arguments):
    with pytest.raises(SchemaRegistryError) as caught:
        method(*arguments)
    return caught.value.http_status_code, caught.value.error_code


def register_and_read(client):
    inner = Schema(record(name="Inner"))
    metadata = Metadata(None, MetadataProperties({"major": "1"}), [])
    outer = Schema(referrer(), "AVRO", [SchemaReference("Inner", "a/b c", 1)], metadata)
    inner_id = client.register_schema("a/b c", inner)
    full = client.register_schema_full_response("outer", outer, normalize_schemas=True)
    assert (full.version, full.schema_id) == (1, inner_id + 1)

    for found in [
        client.lookup_schema("outer", outer),
        client.get_latest_version("outer"),
        client.get_version("outer", 1),
        client.get_latest_with_metadata("outer", {"major": "1"}),
    ]:
        assert (found.subject, found.version, found.schema_id) == ("outer", 1, full.schema_id)
        assert (found.guid, found.schema.to_dict()) == (full.guid, outer.to_dict())
    assert client.get_schema(full.schema_id, "outer").to_dict() == outer.to_dict()
    assert client.get_schema_by_guid(full.guid).to_dict() == outer.to_dict()
    resolved = client.get_schema(full.schema_id, fmt="resolved")
    assert resolved.schema_str == referrer(json.loads(inner.schema_str))

    assert sorted(client.get_schema_types()) == ["AVRO", "JSON", "PROTOBUF"]
    assert client.get_subjects() == ["a/b c", "outer"]
    assert client.get_subjects(offset=1, limit=1) == ["outer"]
    assert client.get_versions("a/b c") == [1]
    assert client.get_referenced_by("a/b c") == [full.schema_id]
    assert client.get_subjects_by_schema_id(inner_id) == ["a/b c"]
    assert [(v.subject, v.version) for v in client.get_schema_versions(inner_id)] == [("a/b c", 1)]
    client.register_schema(":.c:s", inner)
    assert client.get_contexts() == [".", ".c"]
    assert refusal(client.get_schema, 99) == (404, 40403)


def check_and_configure(client):
    client.register_schema("s", Schema(record("a")))
    client.register_schema("s", Schema(record("a", "b")))
    needs_b = Schema(record("b!"))
    assert refusal(client.get_compatibility, "s") == (404, 40408)
    level = {"compatibility": "BACKWARD_TRANSITIVE"}
    assert client.set_compatibility("s", "backward_transitive") == level
    assert client.test_compatibility("s", needs_b, verbose=True) is True
    assert client.test_compatibility("s", needs_b, version=1) is False
    assert client.test_compatibility_all_versions("s", needs_b) is False
    assert refusal(client.register_schema, "s", needs_b) == (409, 40901)

    full = ConfigCompatibilityLevel.FULL
    for subject in ["s", None]:
        client.set_config(subject, ServerConfig(compatibility=full, compatibility_group="major"))
        assert client.get_compatibility(subject) == "FULL"
        expected = ServerConfig(compatibility_level=full, compatibility_group="major")
        assert client.get_config(subject) == client.delete_config(subject) == expected
    assert client.get_compatibility() == "BACKWARD"

    assert client.update_mode("s", "IMPORT", force=True) == client.get_mode("s") == "IMPORT"
    assert client.delete_mode("s") == "IMPORT"
    assert client.update_global_mode("READONLY") == client.get_global_mode() == "READONLY"
    assert refusal(client.delete_subject, "s") == (422, 42205)
    client.update_global_mode("READWRITE")


def delete(client):
    assert client.delete_version("s", 1) == 1
    assert (client.get_versions("s"), client.get_versions("s", deleted=True)) == ([2], [1, 2])
    assert client.get_version("s", 1, deleted=True).version == 1
    assert client.lookup_schema("s", Schema(record("a")), deleted=True).version == 1
    assert client.delete_version("s", 1, permanent=True) == 1
    assert client.delete_subject("s") == [2]
    assert "s" in set(client.get_subjects(deleted=True)) - set(client.get_subjects())
    assert client.delete_subject("s", permanent=True) == [2]


def test_every_method(new_client):
    client = Uncached(new_client())
    register_and_read(client)
    check_and_configure(client)
    delete(client)

    client.register_schema("linked", Schema('"int"', "AVRO"))
    link = AssociationCreateOrUpdateInfo(subject="linked")
    client.create_association(
        AssociationCreateOrUpdateRequest("orders", "east", "r", "topic", [link])
    )
    assert [each.subject for each in client.get_associations_by_resource_name("orders", "-")] == [
        "linked"
    ]
    client.delete_associations("r")
    assert refusal(client.delete_associations, "r") == (404, 40410)
    methods = {name for name in vars(SchemaRegistryClient) if not name.startswith("_")}
    assert methods - client.called - NOT_REQUESTS == set()


def test_parameters_that_the_client_misnames_are_ignored(api, new_client):
    api.fill("s", 2)
    api.fill("t", 1)
    api.remove("/subjects/s/versions/1")
    assert new_client().get_subjects(subject_prefix="t", deleted_only=True) == ["s", "t"]
    assert new_client().get_versions("s", deleted_only=True) == [2]


def test_the_asynchronous_client(api):
    async def register_and_fetch():
        async with AsyncSchemaRegistryClient({"url": api.url, "max.retries": 0}) as client:
            id = await client.register_schema("s", Schema('{"type": "int"}'))
            await client.clear_caches()
            return await client.get_schema(id)

    assert asyncio.run(register_and_fetch()).schema_str == '"int"'


def test_a_context_in_the_base_url(api, new_client):
    id = new_client("/contexts/.test").register_schema("s", Schema('"int"'))
    assert new_client("/contexts/.test").get_schema(id).schema_str == '"int"'
    assert api.read("/subjects") == [":.test:s"]
    assert refusal(new_client().get_schema, id) == (404, 40403)


def test_a_ci_gate(api, new_client):
    """A pull request checks, a merge registers, and producers only look up."""
    subject, ci = "orders-value", new_client()
    first = Schema(json.dumps(json.loads(record("id!", doc="An order")), indent=2, sort_keys=True))
    assert ci.test_compatibility(subject, first)
    assert refusal(new_client().lookup_schema, subject, first, True) == (404, 40401)
    id = ci.register_schema(subject, first, normalize_schemas=True)
    as_built = Schema(record("id!", doc="An order"))
    assert new_client().lookup_schema(subject, as_built, normalize_schemas=True).schema_id == id

    ci.set_compatibility(subject, "BACKWARD_TRANSITIVE")
    assert not ci.test_compatibility(subject, Schema(record("id!", "total!")))
    assert ci.get_compatibility(subject) == "BACKWARD_TRANSITIVE"
    ci.register_schema(subject, Schema(record("id!", "total")), normalize_schemas=True)

    # The usual check compares with the latest version only, whatever the level.
    third = Schema(record("id!", "total!"))
    assert ci.test_compatibility(subject, third) and api.fits(subject, third.schema_str)
    assert refusal(ci.register_schema, subject, third) == (409, 40901)
    assert refusal(new_client().lookup_schema, subject, third, True) == (404, 40403)
    assert not ci.test_compatibility_all_versions(subject, third)
    assert not api.db.value("SELECT schemareg.is_compatible(%s, %s)", [subject, third.schema_str])
