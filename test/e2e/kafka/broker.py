"""A real Kafka broker of one node."""

import os
import subprocess
from contextlib import contextmanager

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from cluster import free_port, wait_until

JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"]


@contextmanager
def running_broker(folder):
    """Gives its address."""
    address, controller = (f"127.0.0.1:{free_port()}" for _ in range(2))
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"PLAINTEXT://{address},CONTROLLER://{controller}",
        "log.dirs": folder / "data",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
    }
    file = folder / "server.properties"
    file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    java = [*JAVA, "-cp", os.environ["SCHEMAREG_BROKER_CLASSPATH"]]
    storage = ["kafka.tools.StorageTool", "format", "-t", "c2NoZW1hcmVnLXRlc3RzAA", "-c", file]
    subprocess.run([*java, *storage], check=True)
    with subprocess.Popen([*java, "kafka.Kafka", file]) as process:
        try:
            admin = AdminClient({"bootstrap.servers": address, "log_level": 0})
            wait_until(lambda: admin.list_topics(timeout=2).brokers, ignoring=KafkaException)
            yield address
        finally:
            process.kill()
