package shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @ParameterizedTest
  @CsvSource({
    "laek, is not one of [task-per-item",
    "compare --agent=pom.xml --logs=target laek, is not one of [task-per-item",
    "--seconds=5, Name a shape",
    "leak --seconds=0, --seconds takes a number from 1",
    "deadlock --seconds=5, only with the leak shape",
    "leak --port=8080, only with an HTTP shape",
    "fan-out --port=70000, from 1 to 65535",
    "compare --agent=missing.jar --logs=target, No agent jar at missing.jar"
  })
  void misuseIsRefusedWithItsCause(String arguments, String cause) {
    StringWriter err = new StringWriter();

    int status = Main.commandLine().setErr(new PrintWriter(err)).execute(arguments.split(" "));

    assertThat(status).isEqualTo(2);
    assertThat(err.toString()).contains(cause);
  }
}
