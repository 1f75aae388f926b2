import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/** For each line [reader, writer], prints [whether it can read, reader's text, writer's text]. */
public final class AvroJudge {
    private AvroJudge() {}

    /** It throws where a field matches two by its aliases, which Confluent reports as a refusal. */
    private static boolean reads(Schema reader, Schema writer) {
        try {
            return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                    .getResult().getIncompatibilities().isEmpty();
        } catch (AvroRuntimeException ambiguous) {
            return false;
        }
    }

    public static void main(String[] arguments) throws IOException {
        ObjectMapper json = new ObjectMapper();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            String[] pair = json.readValue(line, String[].class);
            Schema reader = new Schema.Parser().parse(pair[0]);
            Schema writer = new Schema.Parser().parse(pair[1]);
            out.println(json.writeValueAsString(List.of(reads(reader, writer), reader.toString(), writer.toString())));
        }
    }
}
