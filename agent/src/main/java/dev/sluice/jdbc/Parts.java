package dev.sluice.jdbc;

import dev.sluice.resource.Ticket;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ParameterMetaData;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLXML;
import java.sql.Struct;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The driver's own objects that a pool hands out unwrapped. They can use the connection without
 * keeping the pool's handle alive, so the handle's death alone proves nothing.
 */
final class Parts {
  /** Nothing further comes from these, so it is enough to watch each of them too. */
  private static final List<Class<?>> WATCHABLE =
      List.of(ResultSetMetaData.class, ParameterMetaData.class, InputStream.class, Reader.class);

  /** These give out more objects of the driver, which Sluice never sees. */
  private static final List<Class<?>> ESCAPING =
      List.of(
          Blob.class,
          Clob.class,
          Array.class,
          SQLXML.class,
          Struct.class,
          Ref.class,
          ResultSet.class);

  /** Selects the methods of a wrapper that can return a part. */
  static final String[] SOURCES =
      Stream.concat(
              Stream.concat(WATCHABLE.stream(), ESCAPING.stream())
                  .filter(type -> type != ResultSet.class) // Declared as such, the pool wraps it.
                  .map(type -> "?*)" + type.descriptorString()),
              Stream.of("?*)Ljava/sql/NClob;", "?getObject"))
          .toArray(String[]::new);

  private enum Nature {
    VALUE,
    WATCHABLE,
    ESCAPING
  }

  /** {@code getObject} runs for every column, and testing for interfaces is slow. */
  private static final ClassValue<Nature> NATURES =
      new ClassValue<>() {
        @Override
        protected Nature computeValue(Class<?> type) {
          if (ESCAPING.stream().anyMatch(part -> part.isAssignableFrom(type))) {
            return Nature.ESCAPING;
          }
          return WATCHABLE.stream().anyMatch(part -> part.isAssignableFrom(type))
              ? Nature.WATCHABLE
              : Nature.VALUE;
        }
      };

  private Parts() {}

  /** Accounts for whatever a wrapper's method returned. */
  static void given(
      Object wrapper, @Nullable Object result, Function<Object, @Nullable Ticket> ticketOf) {
    if (result == null) {
      return;
    }
    Nature nature = NATURES.get(result.getClass());
    Ticket ticket = nature == Nature.VALUE ? null : ticketOf.apply(wrapper);
    if (ticket != null && nature == Nature.ESCAPING) {
      ticket.escape();
    } else if (ticket != null) {
      ticket.tether(result);
    }
  }
}
