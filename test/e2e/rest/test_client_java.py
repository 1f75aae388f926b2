"""The requests that Confluent's Java client and Maven plugin send, replayed without them."""

import pytest
from api import SCHEMAS, V1_JSON, record, reference, referrer

LATEST = "/compatibility/subjects/orders-value/versions/latest?normalize=false&verbose=true"


@pytest.fixture
def java(api):
    api.headers.update(
        {
            "Content-Type": V1_JSON,
            "Accept": "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2",
            "Confluent-Accept-Unknown-Properties": "true",
            "Confluent-Client-Version": "8.1.5",
        }
    )
    return api


def test_a_protobuf_producer_and_consumer(java):
    probe = "/associations/resources/-/orders?resourceType=topic&associationType=value"
    assert java.get(probe).json() == []

    def register_and_look_up(subject, file, references):
        body = {"schemaType": "PROTOBUF", "references": references}
        body["schema"] = (SCHEMAS / file).read_text()
        registered = java.ok("POST", f"/subjects/{subject}/versions?normalize=false", body)
        found = java.ok("POST", f"/subjects/{subject}?normalize=false&deleted=true", body)
        assert {**registered, "subject": found["subject"]} == found
        return found

    money = register_and_look_up("shop%2Fmoney.proto", "shop/money.proto", [])
    references = [reference(money["subject"], money["version"], "shop/money.proto")]
    order = register_and_look_up("orders-value", "shop/order.proto", references)

    for path in [
        f"/schemas/ids/{order['id']}?fetchMaxId=false&subject=orders-value",
        f"/schemas/ids/{order['id']}?fetchMaxId=false&subject=",
        f"/schemas/guids/{order['guid']}",
        "/subjects/orders-value/versions/latest",
    ]:
        fetched = java.read(path)
        assert (fetched["schema"], fetched["references"]) == (order["schema"], references)
        assert java.ok("POST", "/subjects/orders-value?normalize=false&deleted=false", fetched)
    imported = java.read("/subjects/shop%2Fmoney.proto/versions/1?deleted=true")
    assert imported["schema"] == money["schema"]


def test_false_flags_spelled_out(java):
    (id,) = java.fill(":.c:s", 1)
    page = "offset=0&limit=-1"
    for path, expected in {
        f"/subjects?deleted=false&deletedOnly=false&subjectPrefix=:*:&{page}": [":.c:s"],
        f"/subjects/:.c:s/versions?deleted=false&deletedOnly=false&{page}": [1],
        f"/schemas/ids/{id}/subjects?deleted=false&subject=:.c:&{page}": [":.c:s"],
        f"/subjects/:.c:s/versions/1/referencedby?{page}": [],
        "/schemas?subjectPrefix=&deleted=false&latestOnly=false&aliases=false": [],
        "/config?defaultToGlobal=false": {"compatibilityLevel": "BACKWARD"},
        "/mode/:.c:s?defaultToGlobal=true": {"mode": "READWRITE"},
    }.items():
        assert java.read(path) == expected
    path = "/compatibility/subjects/:.c:s/versions/?normalize=false&verbose=false"
    assert java.ok("POST", path, {"schema": '"int"'}) == {"is_compatible": False}
    assert java.ok("PUT", "/mode/:.c:s?force=false", {"mode": "READWRITE"})
    assert java.remove("/subjects/:.c:s/versions/1?permanent=false") == 1


def test_the_goals_of_the_maven_plugin(java):
    # validate, test-compatibility and register all resolve references first.
    java.register("inner", record(name="Inner"))
    resolved = java.read("/subjects/inner/versions/-1?deleted=true")
    body = {"schema": referrer(), "references": [reference("inner", resolved["version"])]}

    assert java.ok("POST", LATEST, body) == {"is_compatible": True, "messages": []}

    registered = java.ok("POST", "/subjects/orders-value/versions?normalize=false", body)
    again = {**body, "schema": registered["schema"]}
    assert (
        java.ok("POST", "/subjects/orders-value?normalize=false&deleted=true", again)["version"]
        == 1
    )

    verdict = java.ok("POST", LATEST, {"schema": record("other!", name="Outer")})
    assert (verdict["is_compatible"], "'other'" in verdict["messages"][0]) == (False, True)

    # set-compatibility
    assert "orders-value" in java.read("/subjects")
    for path in ["/config/orders-value", "/config"]:
        assert java.ok("PUT", path, {"compatibility": "FULL"}) == {"compatibility": "FULL"}
        assert java.remove(path) == {"compatibilityLevel": "FULL"}

    # download
    for version in ["latest", "1"]:
        downloaded = java.read(f"/subjects/orders-value/versions/{version}")
        assert (downloaded["schemaType"], downloaded["schema"]) == ("AVRO", referrer())
