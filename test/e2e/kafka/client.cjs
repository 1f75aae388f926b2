// Confluent's JavaScript serializers, with KafkaJS to carry the bytes. See test_broker.py.
const fs = require("node:fs");
const { create, createFileRegistry, fromBinary } = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const sr = require("@confluentinc/schemaregistry");
const { Kafka, logLevel } = require("kafkajs");

const job = JSON.parse(fs.readFileSync(0, "utf8"));
const files = createFileRegistry(fromBinary(FileDescriptorSetSchema, fs.readFileSync(job.descriptors)));
const Note = files.getMessage("Note");
const kafka = new Kafka({ brokers: [job.broker], logLevel: logLevel.NOTHING });
const registry = new sr.SchemaRegistryClient({
  baseURLs: [job.url],
  bearerAuthCredentials: { credentialsSource: "STATIC_TOKEN", token: job.token, logicalCluster: "c", identityPoolId: "p" },
});
const ruleConfig = { secret: job.secret };
sr.LocalKmsDriver.register();
sr.FieldEncryptionExecutor.register();

const serde = (topic, role, conf) =>
  new sr[({ protobuf: "Protobuf", json: "Json" }[topic] ?? "Avro") + role](registry, sr.SerdeType.VALUE, { ruleConfig, ...conf });

async function produce() {
  const producer = kafka.producer();
  await producer.connect();
  for (const topic of job.topics) {
    const serializer = serde(topic, "Serializer", { useLatestVersion: true });
    serializer.registry?.add(Note);
    const value = await serializer.serialize(topic, topic === "protobuf" ? create(Note, job.note) : { ...job.note });
    await producer.send({ topic, messages: [{ value }] });
  }
  await producer.disconnect();
}

async function consume() {
  const consumer = kafka.consumer({ groupId: `javascript-${process.pid}`, maxWaitTimeInMs: 100 });
  await consumer.connect();
  await consumer.subscribe({ topics: job.topics, fromBeginning: true });
  const messages = [];
  await new Promise((done) =>
    consumer.run({ eachMessage: async (each) => messages.push(each) === job.count && done() }),
  );
  await consumer.disconnect();
  for (const { topic, message } of messages) {
    const { author, email, stars } = await serde(topic, "Deserializer").deserialize(topic, message.value);
    console.log(JSON.stringify([topic, { author, email, stars }]));
  }
}

job.note ? produce() : consume();
