package dev.sluice.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The record of who holds what, kept on the server by one script. ledger.lua has the rules. */
final class Ledger {
  /** Changes with the layout of what is stored. */
  private static final String NAMESPACE = "sluice:v1:";

  /** Runs {@link #script} atomically. */
  interface Server {
    /** Returns the reply, in which numbers are {@code Long} and tables are {@code List}. */
    List<?> run(List<String> keys, List<String> arguments) throws Unreachable;
  }

  private final Server server;

  Ledger(Server server) {
    this.server = server;
  }

  static String script() {
    return source("shares.lua") + source("ledger.lua");
  }

  /** Answers each claim, in one round trip. With none, it only says that the process is there. */
  List<Grant> exchange(List<Claim> claims, boolean exiting) throws Unreachable {
    List<String> keys = new ArrayList<>(List.of(NAMESPACE + "pulse"));
    List<String> arguments = new ArrayList<>(List.of(exiting ? "1" : "0"));
    for (Claim claim : claims) {
      claim.books().forEach(book -> keys.add(NAMESPACE + book));
      arguments.add(write(claim));
    }
    return server.run(keys, arguments).stream().map(answer -> read((List<?>) answer)).toList();
  }

  private static String write(Claim claim) {
    long[] numbers = {
      claim.serial(),
      claim.answered(),
      claim.limit(),
      claim.most(),
      claim.demand(),
      claim.held(),
      claim.knew(),
      claim.books().size()
    };
    StringBuilder text = new StringBuilder(claim.member());
    for (long number : numbers) {
      text.append(' ').append(number);
    }
    return text.toString();
  }

  private static Grant read(List<?> answer) {
    long[] numbers = answer.stream().mapToLong(number -> (Long) number).toArray();
    return new Grant(
        (int) numbers[0],
        (int) numbers[1],
        (int) numbers[2],
        (int) numbers[3],
        numbers[4],
        numbers[5] == 1,
        numbers[6] == 1);
  }

  private static String source(String name) {
    try (InputStream in = Objects.requireNonNull(Ledger.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
