"""Associations of topics with subjects."""

import pytest

BY_ID = "/associations/resources/id1"
RESOURCE = {"resourceName": "orders.placed", "resourceNamespace": "east", "resourceId": "id1"}
WEAK = {"lifecycle": "WEAK", "frozen": False}


def request(*items, **resource):
    return RESOURCE | resource | {"associations": list(items or [{"subject": "a"}])}


def found(api, path, **filters):
    return [(row["resourceId"], row["subject"]) for row in api.read(path, **filters)]


@pytest.fixture
def api(api):
    api.fill("a", 2)
    api.fill("b", 1)
    return api


def test_the_result_lists_what_was_created(api):
    resource = RESOURCE | {"resourceType": "topic"}
    assert api.ok("POST", "/associations?dryRun=true", request()) == resource
    assert api.read(BY_ID) == []
    value = WEAK | {"subject": "a", "associationType": "value"}
    assert api.ok("POST", "/associations", request()) == resource | {"associations": [value]}
    (stored,) = api.read(BY_ID)
    assert stored.items() >= (resource | value).items()

    key = WEAK | {"subject": "b", "associationType": "key"}
    assert api.ok("POST", "/associations", request()) == resource
    assert api.ok("PUT", BY_ID, request({}, key)) == resource | {"associations": [key]}
    assert api.read(BY_ID, associationType="value") == [stored]


def test_lists_are_filtered_and_sorted(api):
    api.ok("POST", "/associations", request(resourceNamespace="west", resourceId="id2"))
    key = {"subject": "b", "associationType": "key"}
    api.ok("POST", "/associations", request({"subject": "a"}, key))
    everything = [("id1", "b"), ("id1", "a"), ("id2", "a")]
    for path, filters, expected in [
        ("resources/-/-", {}, everything),
        ("resources/-/-", {"offset": 1, "limit": 1}, everything[1:2]),
        ("resources/-/orders.placed", {"associationType": "value"}, everything[1:]),
        ("resources/west/-", {"resourceType": "topic"}, everything[2:]),
        ("resources/-/-", {"lifecycle": "STRONG"}, []),
        ("resources/-/-", {"resourceType": "queue"}, []),
        ("resources/-/other", {}, []),
        ("subjects/b", {}, everything[:1]),
    ]:
        assert found(api, f"/associations/{path}", **filters) == expected, (path, filters)


def test_a_subject_is_read_in_its_context_and_through_its_alias(api):
    api.fill(":.eu:a", 1)
    api.configure(":.eu:nickname", alias="a")
    api.ok("POST", "/associations?context=.eu", request())
    api.ok("POST", "/contexts/.eu/associations", request({"subject": "nickname"}, resourceId="id2"))
    assert found(api, "/associations/subjects/:.eu:a") == [("id1", ":.eu:a"), ("id2", ":.eu:a")]


def test_a_refusal_stores_nothing(api):
    key = {"subject": "a", "associationType": "key"}
    for named, body in [
        ("resourceName", request(resourceName="a b")),
        ("resourceNamespace", request(resourceNamespace=None)),
        ("resourceId", request(resourceId=None)),
        ("resourceType", request(resourceType="queue")),
        ("associationType", request({"subject": "a", "associationType": "header"})),
        ("associationType", request(key, key)),
        ("subject", request({})),
        ("associations", RESOURCE),
        ("STRONG associations are not supported", request(key | {"lifecycle": "STRONG"})),
        ("STRONG associations are not supported", request(key | {"frozen": True})),
        ("STRONG associations are not supported", request({"schema": {"schema": '"int"'}})),
    ]:
        code, message = api.refusal("POST", "/associations", body)
        assert (code, named in message) == (42212, True), message
    assert api.code("PUT", "/associations/resources/id2", request()) == 42212
    assert api.code("POST", "/associations", request(key, {"subject": "absent"})) == 40907
    api.set_mode("a", "READONLY")
    assert api.code("POST", "/associations", request()) == 42205
    assert api.read("/associations/resources/-/-") == []


@pytest.mark.parametrize("batch", ["batchGet", "batchMutate"])
def test_batches_are_refused(api, batch):
    code, message = api.refusal("POST", f"/associations:{batch}", {"requests": [request()]})
    assert (code, "batches are not supported" in message) == (42212, True)


def test_an_association_is_not_changed_but_deleted(api):
    api.ok("POST", "/associations", request())
    assert api.refusal("POST", "/associations", request({"subject": "b"})) == (
        40903,
        "An association of type 'value' already exists for resource 'id1'",
    )
    assert api.code("POST", "/associations", request(resourceName="other")) == 42212
    assert api.code("DELETE", f"{BY_ID}?associationType=key") == 40410
    assert api.delete(f"{BY_ID}?dryRun=true").status_code == 204
    assert api.delete(f"{BY_ID}?cascadeLifecycle=true").status_code == 204
    assert api.refusal("DELETE", BY_ID) == (40410, "Association for 'id1' not found.")
    assert api.read("/subjects/a/versions") == [1, 2]


def test_an_associated_subject_keeps_a_live_version(api):
    api.ok("POST", "/associations", request())
    assert api.code("DELETE", "/subjects/a") == 40904
    api.purge("/subjects/a/versions/2")
    assert api.code("DELETE", "/subjects/a/versions/1") == 40907
    api.delete(BY_ID)
    assert api.remove("/subjects/a") == [1]


def test_schemas_are_listed_by_association(api):
    def listed(**filters):
        rows = api.read("/schemas", **filters)
        return [(row["subject"], row["version"], row.get("associations")) for row in rows]

    api.ok("POST", "/associations", request({"subject": "b"}))
    associated = [("b", 1, api.read(BY_ID))]
    others = [("a", 1, None), ("a", 2, None)]
    assert listed() == [*others, ("b", 1, None)]
    assert listed(resourceType="topic", limit=1) == associated
    assert listed(associationType="key") == listed(lifecycle="STRONG") == []
    assert listed(lifecycle="NONE") == others
    assert listed(lifecycle=["NONE", "WEAK"], offset=1) == others[1:] + associated
