package dev.sluice.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.library.Raise;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What woven code does, for methods as javac compiles them. */
class WeaverTest {
  private final Plan.Type plan = new Plan().type("Sample");
  private final List<Object> seen = new ArrayList<>();

  @SuppressWarnings("unused") // Called by name.
  public static class Sample {
    private int runs;

    public Sample() {
      this(7);
    }

    public Sample(long start) {
      runs = start > 0 ? 0 : -1;
    }

    boolean ofBoolean(boolean value) {
      return value;
    }

    byte ofByte(byte value) {
      return value;
    }

    char ofChar(char value) {
      return value;
    }

    short ofShort(short value) {
      return value;
    }

    int ofInt(int value) {
      return value;
    }

    long ofLong(long value) {
      return value;
    }

    float ofFloat(float value) {
      return value;
    }

    double ofDouble(double value) {
      return value;
    }

    String ofString(String value) {
      return value;
    }

    Object ofObject(Object value) {
      return value;
    }

    static String join(long first, int second, double third, String[] rest) {
      return first + " " + second + " " + third + " " + rest[0];
    }

    void run() {
      runs++;
    }

    long fail() throws IOException {
      runs++;
      throw new IOException("its own");
    }

    void failVoid() throws IOException {
      throw new IOException("its own");
    }

    int recover(long count) {
      while (count > 0) {
        count--;
      }
      synchronized (this) {
        try {
          return (int) fail();
        } catch (IOException expected) {
          return 5;
        } finally {
          runs += 10;
        }
      }
    }
  }

  static Stream<Arguments> types() {
    return Stream.of(
        Arguments.of("ofBoolean", true, false, false),
        Arguments.of("ofByte", (byte) 1, (byte) -2, (byte) 0),
        Arguments.of("ofChar", 'a', 'b', (char) 0),
        Arguments.of("ofShort", (short) 1, (short) -2, (short) 0),
        Arguments.of("ofInt", 1000, -2000, 0),
        Arguments.of("ofLong", 1L << 40, -2L, 0L),
        Arguments.of("ofFloat", 1.5F, -2F, 0F),
        Arguments.of("ofDouble", 1.5, -2.0, 0.0),
        Arguments.of("ofString", "a", "b", null),
        Arguments.of("ofObject", "a", 2, null));
  }

  @ParameterizedTest
  @MethodSource("types")
  void hookSeesAndChangesArguments(String method, Object given, Object other) throws Exception {
    plan.around(
        (self, arguments) -> {
          seen.add(arguments[0]);
          arguments[0] = other;
          return null;
        },
        method);
    assertThat(call(sample(), method, given)).isEqualTo(other);
    assertThat(seen).containsExactly(given);
  }

  @ParameterizedTest
  @MethodSource("types")
  void exitSeesAndReplacesTheResult(String method, Object given, Object other) throws Exception {
    plan.before(self -> answering(other), method);
    assertThat(call(sample(), method, given)).isEqualTo(other);
    assertThat(seen).containsExactly(given, null);
  }

  @ParameterizedTest
  @MethodSource("types")
  void skippedMethodReturnsItsTypesDefault(String method, Object given, Object other, Object zero)
      throws Exception {
    plan.around((self, arguments) -> (Hook.Skip) (result, thrown) -> result, method);
    assertThat(call(sample(), method, given)).isEqualTo(zero);
  }

  @ParameterizedTest
  @MethodSource("types")
  void afterHookSeesTheResultAndLeavesIt(String method, Object given) throws Exception {
    plan.after((self, result) -> seen.addAll(List.of(self, result)), method);
    Object sample = sample();
    assertThat(call(sample, method, given)).isEqualTo(given);
    assertThat(seen).containsExactly(sample, given);
  }

  @Test
  void staticMethodGivesItsClassAndArgumentsOfEveryWidth() throws Exception {
    plan.around(
        (self, arguments) -> {
          seen.add(self);
          arguments[2] = 3.5;
          return null;
        },
        "join");
    Object sample = sample();
    assertThat(call(sample, "join", 1L, 2, 3.0, new String[] {"x"})).isEqualTo("1 2 3.5 x");
    assertThat(seen).containsExactly(sample.getClass());
  }

  @Test
  void shortcutThatGivesAnExitSparesTheHook() throws Exception {
    List<Hook.Exit> shortcuts = new ArrayList<>(Arrays.asList((result, thrown) -> "short", null));
    plan.around(
        self -> shortcuts.remove(0),
        (self, arguments) -> {
          seen.add(arguments[0]);
          return (result, thrown) -> "long";
        },
        "ofString");
    Object sample = sample();
    assertThat(call(sample, "ofString", "first")).isEqualTo("short");
    assertThat(call(sample, "ofString", "second")).isEqualTo("long");
    assertThat(seen).containsExactly("second");
  }

  @Test
  void exceptionPassesThroughAnExitThatChangesNothing() throws Exception {
    plan.before(self -> Hook.Exit.always(() -> seen.add("ran")), "fail", "failVoid");
    Object sample = sample();
    assertThatThrownBy(() -> call(sample, "fail")).hasMessage("its own");
    assertThatThrownBy(() -> call(sample, "failVoid")).hasMessage("its own");
    assertThat(seen).containsExactly("ran", "ran");
  }

  @Test
  void exitMayAnswerInPlaceOfAnException() throws Exception {
    plan.before(self -> answering(9L), "fail");
    assertThat(call(sample(), "fail")).isEqualTo(9L);
    assertThat(seen.get(1)).isInstanceOf(IOException.class);
  }

  @Test
  void exceptionRaisedOnEntryRunsNoBody() throws Exception {
    plan.around((self, arguments) -> raise(), "run");
    Object sample = sample();
    assertThatThrownBy(() -> call(sample, "run")).hasMessage("raised");
    assertThat(Member.field("runs").get(sample)).isEqualTo(0);
  }

  @Test
  void methodsOwnHandlersComeFirstAndNeverSeeWhatItsExitRaises() throws Exception {
    plan.before(
        self ->
            (result, thrown) -> {
              seen.addAll(Arrays.asList(result, thrown, Thread.holdsLock(self)));
              return raise();
            },
        "recover");
    Object sample = sample();
    assertThatThrownBy(() -> call(sample, "recover", 3L)).hasMessage("raised");
    assertThat(seen).containsExactly(5, null, false);
    assertThat(Member.field("runs").get(sample)).isEqualTo(11);
  }

  @Test
  void keptAliveMethodsBehaveAsBefore() throws Exception {
    plan.keepAlive("recover", "fail", "run");
    Object sample = sample();
    call(sample, "run");
    assertThat(call(sample, "recover", 3L)).isEqualTo(5);
    assertThatThrownBy(() -> call(sample, "fail")).hasMessage("its own");
    assertThat(Member.field("runs").get(sample)).isEqualTo(13);
  }

  @Test
  void afterHookRunsForEachConstructorAndNotForAnException() throws Exception {
    plan.after((self, result) -> seen.add(self), "<init>", "fail");
    Object sample = sample();
    assertThatThrownBy(() -> call(sample, "fail")).hasMessage("its own");
    assertThat(seen).containsExactly(sample, sample);
  }

  private Hook.Exit answering(Object answer) {
    return (result, thrown) -> {
      seen.addAll(Arrays.asList(result, thrown));
      return answer;
    };
  }

  private static Hook.Exit raise() {
    throw new Raise(new IOException("raised"));
  }

  private Object sample() throws Exception {
    return new Loom(plan)
        .define(Loom.fileOf(Sample.class.getName()))
        .getConstructor()
        .newInstance();
  }

  private static Object call(Object sample, String method, Object... arguments) throws Exception {
    return Member.method(method, arguments.length).call(sample, arguments);
  }
}
