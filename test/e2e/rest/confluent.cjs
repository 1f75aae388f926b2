// Drives @confluentinc/schemaregistry. Arguments: an empty registry's URL, and a descriptor set.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { create, createFileRegistry, fromBinary, toJson } = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const sr = require("@confluentinc/schemaregistry");

const [url, descriptors] = process.argv.slice(2);
const { VALUE } = sr.SerdeType;
const total = { currency: "EUR", cents: 1999 };

const text = (name) => fs.readFileSync(`${__dirname}/schemas/${name}`, "utf8");
const plain = (value) => JSON.parse(JSON.stringify(value));
const newClient = () => new sr.SchemaRegistryClient({ baseURLs: [url], maxRetries: 0 });
const record = (...fields) => ({ schema: JSON.stringify({ type: "record", name: "R", fields }) });

// Each call goes to a new client, so that no cache answers it.
const called = new Set();
const client = new Proxy({}, {
  get: (_, method) => (...parameters) => {
    called.add(method);
    return newClient()[method](...parameters);
  },
});

async function registerAndRead(subject, schema) {
  const id = await client.register(subject, schema);
  const { guid, version } = await client.registerFullResponse(subject, schema);
  assert.equal(version, 1);
  for (const found of [
    await client.getIdFullResponse(subject, schema),
    await client.getLatestSchemaMetadata(subject),
    await client.getSchemaMetadata(subject, 1),
    await client.getLatestWithMetadata(subject, schema.metadata.properties),
  ]) {
    assert.deepEqual([found.id, found.guid, found.subject, found.version], [id, guid, subject, 1]);
  }
  for (const fetched of [await client.getBySubjectAndId(subject, id), await client.getByGuid(guid)]) {
    assert.deepEqual([fetched.schema, fetched.metadata], [schema.schema, schema.metadata]);
    assert.equal(await client.getId(subject, fetched), id);
  }
  assert.equal(await client.getVersion(subject, schema), 1);
  assert.deepEqual(await client.getAllVersions(subject), [1]);
  assert.deepEqual(await client.getAllSubjects(), [subject]);
}

async function everyMethod() {
  await registerAndRead("s", { ...record(), metadata: { properties: { "a b": "1&2" } } });

  const required = record({ name: "a", type: "int" });
  assert.equal(await client.testSubjectCompatibility("s", required), false);
  assert.equal(await client.testCompatibility("s", 1, record()), true);
  await assert.rejects(client.register("s", required), { status: 409, errorCode: 40901 });

  assert.equal(await client.updateCompatibility("s", "FORWARD"), "FORWARD");
  assert.equal(await client.getCompatibility("s"), "FORWARD");
  assert.equal(await client.updateDefaultCompatibility("FULL"), "FULL");
  assert.equal(await client.getDefaultCompatibility(), "FULL");
  const on = { normalize: true };
  assert.deepEqual(await client.updateConfig("s", on), { compatibility: "FORWARD", ...on });
  assert.deepEqual(await client.getConfig("s"), { compatibilityLevel: "FORWARD", ...on });
  const off = { normalize: false };
  assert.deepEqual(await client.updateDefaultConfig(off), { compatibility: "FULL", ...off });
  assert.deepEqual(await client.getDefaultConfig(), { compatibilityLevel: "FULL", ...off });

  await client.register("s", required);
  assert.equal(await client.deleteSubjectVersion("s", 1), 1);
  assert.deepEqual(await client.deleteSubject("s"), [2]);
  assert.deepEqual(await client.deleteSubject("s", true), [1, 2]);
  await client.register("linked", required);
  const resource = { resourceName: "t", resourceNamespace: "east", resourceId: "r" };
  await client.createAssociation({ ...resource, associations: [{ subject: "linked" }] });
  const [link] = await client.getAssociationsByResourceName("t", "-", "topic", [], null, 0, -1);
  assert.equal(link.subject, "linked");
  await client.deleteAssociations("r", null, null, false);

  const local = /^(constructor|config|close|clear.*|addTo.*|.*CacheSize|convertToSchemaInfo)$/;
  const methods = Object.getOwnPropertyNames(sr.SchemaRegistryClient.prototype);
  assert.deepEqual(methods.filter((name) => !local.test(name) && !called.has(name)), []);
}

async function roundTrip(Serializer, Deserializer, topic, value, conf) {
  const headers = {};
  const message = await new Serializer(newClient(), VALUE, conf).serialize(topic, value, headers);
  const reader = new Deserializer(newClient(), VALUE, {});
  return { read: await reader.deserialize(topic, message, headers), headers };
}

async function withReference(schemaType, extension, name, Serializer, Deserializer, order) {
  const subject = `money.${extension}`;
  await client.register(subject, { schemaType, schema: text(subject) });
  const references = [{ name, subject, version: 1 }];
  const schema = text(`order.${extension}`);
  const id = await client.register(`${extension}-value`, { schemaType, schema, references });

  const latest = { useLatestVersion: true, validate: true };
  const { read } = await roundTrip(Serializer, Deserializer, extension, order, latest);
  assert.deepEqual(plain(read), order);
  const pinned = await roundTrip(Serializer, Deserializer, extension, order, { useSchemaId: id });
  assert.deepEqual(plain(pinned.read), order);

  for (const conf of [{ autoRegisterSchemas: true }, { schemaIdSerializer: sr.HeaderSchemaIdSerializer, ...latest }]) {
    const derived = await roundTrip(Serializer, Deserializer, `derived-${extension}`, total, conf);
    assert.deepEqual(plain(derived.read), total);
    assert.equal("__value_schema_id" in derived.headers, "schemaIdSerializer" in conf);
  }
}

async function protobuf() {
  const files = createFileRegistry(fromBinary(FileDescriptorSetSchema, fs.readFileSync(descriptors)));
  for (const [name, fields] of [
    ["shop.Order", { id: "é1", coupon: "", placedAt: { seconds: 9n }, total, notes: { a: "b" } }],
    ["shop.Order.Line", { sku: "x" }],
  ]) {
    const type = files.getMessage(name);
    const value = create(type, fields);
    for (const conf of [{ autoRegisterSchemas: true }, {}, { useLatestVersion: true }]) {
      const writer = new sr.ProtobufSerializer(newClient(), VALUE, conf);
      writer.registry.add(type);
      const message = await writer.serialize("proto", value);
      const read = await new sr.ProtobufDeserializer(newClient(), VALUE, {}).deserialize("proto", message);
      assert.deepEqual(toJson(type, read), toJson(type, value));
    }
  }
  assert.deepEqual(await client.getAllVersions("proto-value"), [1]);
}

async function rules() {
  sr.CelExecutor.register();
  const rule = { name: "paid", kind: "CONDITION", mode: "WRITE", type: "CEL", expr: "message.cents > 0" };
  const metadata = { properties: { major: "1" } };
  await client.register("ruled-value", { schema: text("money.avsc"), metadata, ruleSet: { domainRules: [rule] } });
  const conf = { useLatestWithMetadata: metadata.properties };
  const send = (value) => roundTrip(sr.AvroSerializer, sr.AvroDeserializer, "ruled", value, conf);
  assert.deepEqual(plain((await send(total)).read), total);
  await assert.rejects(send({ ...total, cents: 0 }), /paid/);
}

async function main() {
  await everyMethod();
  const order = { id: "é1", coupon: null, total };
  await withReference("AVRO", "avsc", "shop.Money", sr.AvroSerializer, sr.AvroDeserializer, {
    ...order, status: "PAID", placed_at: 1740830400000,
  });
  await rules();
  await withReference("JSON", "json", "money.json", sr.JsonSerializer, sr.JsonDeserializer, order);
  await protobuf();
}

main();
