import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.apicurio.registry.utils.converter.avro.AvroData;
import io.apicurio.registry.utils.converter.avro.AvroDataConfig;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Runs one embedded Debezium engine after another, so that the JVM starts only once.
 *
 * <p>A line of input is a connector's settings as JSON, and the next line stops that connector. A
 * line of output is a change event's topic and Avro schemas or, last, how the connector ended.
 */
public final class Connectors {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final PrintStream OUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);

  private Connectors() {}

  /** The engine replaces the converters' names, which Kafka Connect passes on as they are. */
  @SuppressWarnings("unchecked") // Before 3.6 the parent class has such a method.
  public static final class ConnectorWithConverters extends PostgresConnector {
    private static volatile Properties settings;

    @Override
    public void start(Map<String, String> given) {
      var restored = new HashMap<>(given);
      for (String name : List.of("key.converter", "value.converter")) {
        restored.computeIfPresent(name, settings::getProperty);
      }
      super.start(restored);
    }
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      var engine = engine(JSON.readValue(line, Properties.class));
      var thread = new Thread(engine);
      thread.start();
      input.readLine();
      stop(engine, thread);
    }
    System.exit(0);
  }

  private static DebeziumEngine<RecordChangeEvent<SourceRecord>> engine(Properties settings) {
    ConnectorWithConverters.settings = settings;
    settings.setProperty("connector.class", ConnectorWithConverters.class.getName());
    settings.setProperty("record.processing.threads", "1");
    return DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
        .using(settings)
        .using((success, message, error) -> printEnd(error))
        .notifying(event -> printEvent(event.record(), settings))
        .build();
  }

  /** An engine cannot be closed while it starts, nor once it has failed. */
  private static void stop(DebeziumEngine<?> engine, Thread thread)
      throws IOException, InterruptedException {
    while (thread.isAlive()) {
      try {
        engine.close();
        thread.join();
      } catch (IllegalStateException notRunning) {
        thread.join(50);
      }
    }
  }

  private static void printEnd(Throwable error) {
    var causes = new StringBuilder();
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      causes.append(cause).append('\n');
    }
    OUT.println(JSON.createObjectNode().put("ended", causes.toString()));
  }

  private static void printEvent(SourceRecord record, Properties settings) {
    ObjectNode event = JSON.createObjectNode().put("topic", record.topic());
    event.put("key", avro(record.keySchema(), "key", settings));
    event.put("value", avro(record.valueSchema(), "value", settings));
    OUT.println(event);
  }

  /** The schema's text, or "failed: " and why the converter would end the task. */
  private static String avro(Schema schema, String part, Properties settings) {
    if (schema == null) {
      return null;
    }
    String option = AvroDataConfig.CONNECT_META_DATA_CONFIG;
    String metaData = settings.getProperty(part + ".converter." + option, "true");
    try {
      var converter = new AvroData(new AvroDataConfig(Map.of(option, metaData)));
      return converter.fromConnectSchema(schema).toString();
    } catch (RuntimeException error) {
      return "failed: " + error;
    }
  }
}
