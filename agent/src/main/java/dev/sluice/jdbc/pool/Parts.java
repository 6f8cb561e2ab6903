package dev.sluice.jdbc.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.library.Hook;
import dev.sluice.resource.Ticket;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLXML;
import java.sql.Statement;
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
      List.of(Blob.class, Clob.class, Array.class, SQLXML.class, Struct.class, Ref.class);

  /** So do these, but a pool mostly wraps them where a method is declared to return one. */
  private static final List<Class<?>> WRAPPABLE =
      List.of(Connection.class, Statement.class, ResultSet.class, DatabaseMetaData.class);

  /** Selects the methods of a wrapper that can return a part. */
  static final String[] SOURCES =
      Stream.concat(
              Stream.concat(WATCHABLE.stream(), ESCAPING.stream())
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
          if (Stream.concat(ESCAPING.stream(), WRAPPABLE.stream())
              .anyMatch(part -> part.isAssignableFrom(type))) {
            return Nature.ESCAPING;
          }
          return WATCHABLE.stream().anyMatch(part -> part.isAssignableFrom(type))
              ? Nature.WATCHABLE
              : Nature.VALUE;
        }
      };

  private Parts() {}

  /** For a wrapper's methods whose result may be a part, and is never a wrapper itself. */
  static Hook.After accounting(Function<Object, @Nullable Slot> slotOf) {
    return (wrapper, result) -> {
      Nature nature = result == null ? Nature.VALUE : NATURES.get(result.getClass());
      Ticket ticket = nature == Nature.VALUE ? null : ticketOf(slotOf.apply(wrapper));
      if (ticket != null && nature == Nature.ESCAPING) {
        ticket.escape();
      } else if (ticket != null) {
        ticket.tether(requireNonNull(result));
      }
    };
  }

  /** For a wrapper's methods that give out what it wraps, such as {@code unwrap}. */
  @SuppressWarnings("ReferenceEquality")
  static Hook.After escaping(Function<Object, @Nullable Slot> slotOf) {
    return (wrapper, result) -> {
      Ticket ticket = result == null || result == wrapper ? null : ticketOf(slotOf.apply(wrapper));
      if (ticket != null) {
        ticket.escape();
      }
    };
  }

  private static @Nullable Ticket ticketOf(@Nullable Slot slot) {
    return slot == null ? null : slot.ticket();
  }
}
