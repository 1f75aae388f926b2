// Confluent's Go client and serializers. See test_broker.py.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/jsonschema"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/protobuf"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

type note struct {
	Author string `json:"author" avro:"author"`
	Email  string `json:"email" avro:"email"`
	Stars  int    `json:"stars" avro:"stars"`
}

type job struct {
	Broker, URL, Token, Descriptors string
	Topics                          []string
	Note                            *note
	Count                           int
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (j job) emptyMessage() *dynamicpb.Message {
	var set descriptorpb.FileDescriptorSet
	check(proto.Unmarshal(must(os.ReadFile(j.Descriptors)), &set))
	return dynamicpb.NewMessage(must(protodesc.NewFile(set.File[0], nil)).Messages().Get(0))
}

func (j job) serialize(registry schemaregistry.Client, topic string) []byte {
	latest := *serde.NewSerializerConfig()
	latest.AutoRegisterSchemas, latest.UseLatestVersion = false, true
	switch topic {
	case "protobuf":
		message := j.emptyMessage()
		check(protojson.Unmarshal(must(json.Marshal(j.Note)), message))
		config := &protobuf.SerializerConfig{SerializerConfig: latest}
		return must(must(protobuf.NewSerializer(registry, serde.ValueSerde, config)).Serialize(topic, message))
	case "json":
		config := &jsonschema.SerializerConfig{SerializerConfig: latest, EnableValidation: true}
		return must(must(jsonschema.NewSerializer(registry, serde.ValueSerde, config)).Serialize(topic, j.Note))
	}
	config := &avrov2.SerializerConfig{SerializerConfig: latest}
	return must(must(avrov2.NewSerializer(registry, serde.ValueSerde, config)).Serialize(topic, j.Note))
}

func (j job) deserialize(registry schemaregistry.Client, topic string, data []byte) (read note) {
	switch topic {
	case "protobuf":
		message := j.emptyMessage()
		config := protobuf.NewDeserializerConfig()
		check(must(protobuf.NewDeserializer(registry, serde.ValueSerde, config)).DeserializeInto(topic, data, message))
		check(json.Unmarshal(must(protojson.Marshal(message)), &read))
	case "json":
		config := jsonschema.NewDeserializerConfig()
		check(must(jsonschema.NewDeserializer(registry, serde.ValueSerde, config)).DeserializeInto(topic, data, &read))
	default:
		config := avrov2.NewDeserializerConfig()
		check(must(avrov2.NewDeserializer(registry, serde.ValueSerde, config)).DeserializeInto(topic, data, &read))
	}
	return read
}

func (j job) produce(registry schemaregistry.Client) {
	producer := must(kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": j.Broker}))
	reports := make(chan kafka.Event)
	for _, topic := range j.Topics {
		place := kafka.TopicPartition{Topic: &topic}
		check(producer.Produce(&kafka.Message{TopicPartition: place, Value: j.serialize(registry, topic)}, reports))
		check((<-reports).(*kafka.Message).TopicPartition.Error)
	}
}

func (j job) consume(registry schemaregistry.Client) {
	consumer := must(kafka.NewConsumer(&kafka.ConfigMap{
		"bootstrap.servers": j.Broker,
		"group.id":          fmt.Sprint("go-", os.Getpid()),
		"auto.offset.reset": "earliest",
	}))
	check(consumer.SubscribeTopics(j.Topics, nil))
	for range j.Count {
		message := must(consumer.ReadMessage(time.Minute))
		topic := *message.TopicPartition.Topic
		check(json.NewEncoder(os.Stdout).Encode([]any{topic, j.deserialize(registry, topic, message.Value)}))
	}
}

func main() {
	var j job
	check(json.NewDecoder(os.Stdin).Decode(&j))
	registry := must(schemaregistry.NewClient(schemaregistry.NewConfigWithBearerAuthentication(j.URL, j.Token, "c", "p")))
	if j.Note != nil {
		j.produce(registry)
	} else {
		j.consume(registry)
	}
}
