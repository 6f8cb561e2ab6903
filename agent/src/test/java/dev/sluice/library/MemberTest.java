package dev.sluice.library;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A field reads the same before and after it has become worth a direct read. */
class MemberTest {
  private static final int OFTEN = 2 * DirectReads.WORTH_IT_AFTER;

  @SuppressWarnings("unused") // Read by name.
  public static class Base {
    private static final String SHARED = "static";
    private volatile int value = 1;
    private Object absent;
  }

  static class Inheriting extends Base {}

  @SuppressWarnings("unused")
  static class Hiding extends Base {
    private final String value = "its own";
  }

  @Test
  void oftenReadFieldFollowsItsObjectAndItsClass() {
    Member.Field value = Member.field("value");
    for (Base object : List.of(new Base(), new Inheriting())) {
      for (int i = 0; i < OFTEN; i++) {
        object.value = i;
        assertThat(value.get(object)).isEqualTo(i);
      }
      assertThat(value.direct().read(object)).isEqualTo(OFTEN - 1);
    }
    assertThat(value.get(new Hiding())).isEqualTo("its own");
  }

  @Test
  void oftenReadFieldMayBeNullOrStatic() {
    Member.Field absent = Member.field("absent");
    Member.Field shared = Member.field("SHARED");
    for (int i = 0; i < OFTEN; i++) {
      assertThat(absent.find(new Base())).isNull();
      assertThat(shared.get(i % 3 == 0 ? Base.class : new Base())).isEqualTo("static");
    }
  }

  @Test
  void classThatCanBeUnloadedIsNotKept() throws Exception {
    URL tests = Base.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader application = new URLClassLoader(new URL[] {tests}, null)) {
      Object object = application.loadClass(Base.class.getName()).getConstructor().newInstance();
      Member.Field value = Member.field("value");
      for (int i = 0; i < OFTEN; i++) {
        assertThat(value.get(object)).isEqualTo(1);
      }
      assertThat(value.direct().read(object)).isSameAs(DirectReads.UNKNOWN);
    }
  }

  @Test
  void longIsReadAlikeBeforeAndAfterItsReadsGoDirect() {
    record Stamped(long time) {}
    Member.LongField time = Member.longField("time");
    for (long i = 0; i <= DirectReads.WORTH_IT_AFTER; i++) {
      assertThat(time.get(new Stamped(i))).isEqualTo(i);
    }
    assertThat(time.direct().readLong(new Stamped(7))).isEqualTo(7);
    assertThat(time.get(new Stamped(DirectReads.UNKNOWN_LONG))).isEqualTo(DirectReads.UNKNOWN_LONG);
  }
}
