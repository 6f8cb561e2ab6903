package dev.sluice.http.urlconnection;

import dev.sluice.descriptors.OpenSockets;
import dev.sluice.http.Origin;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Raise;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Kind;
import dev.sluice.support.Background;
import dev.sluice.support.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The ticket of one connection's current hop. It never points at the connection.
 *
 * <p>The connection's methods call each other, and close and reopen sockets as they retry. So what
 * became of the call is only read off the connection when the outermost method returns.
 *
 * <p>Asking for the status alone is legal and closes nothing, so a body that nobody asks for holds
 * no permit. Most callers ask for the status and then at once for the body, though, and the next in
 * line must not start in between: the permit lingers a moment. A body asked for later than that is
 * already on the wire, so it is counted again without waiting.
 */
final class Exchange {
  private static final long LINGER = 50 * Clock.MILLISECOND;
  private static final String LIBRARY_PACKAGE = "sun.net.www.";

  private static final Member.Field SOCKET = Member.field("http");
  private static final Member.Field BODY = Member.field("inputStream");
  private static final Member.Field FAILURE = Member.field("rememberedException");
  private static final Member.Field HEADERS = Member.field("responses");
  private static final Member.Method HEADER = Member.method("findValue", 1);

  /** A thread that starts another call has shown that it is done with the last. */
  private static final ThreadLocal<@Nullable Exchange> LINGERING = new ThreadLocal<>();

  private enum Phase {
    REQUEST,
    LINGERING,
    UNASKED,
    READING,
    OVER
  }

  private final Resources resources;
  private final Sockets sockets;
  private volatile @Nullable Ticket ticket;
  private volatile boolean unread;

  // Guarded by this, which is never held while waiting or doing I/O.
  private Phase phase = Phase.OVER;
  private int depth;
  private @Nullable Object socket;
  private @Nullable Future<?> lingerTimer;

  Exchange(Resources resources, Sockets sockets) {
    this.resources = resources;
    this.sockets = sockets;
  }

  /** Each hop of a redirect comes this way, and takes a permit of its own origin. */
  Hook.Exit openSocket(HttpURLConnection connection) {
    Exchange earlier = LINGERING.get();
    if (earlier != null) {
      LINGERING.remove();
      earlier.stopLingering();
    }
    end();
    OpenSockets open = sockets.openFor(connection);
    Ticket hop = newTicket(connection);
    synchronized (this) {
      ticket = hop;
      phase = Phase.REQUEST;
    }
    try {
      hop.admit(Terms.DEFAULT.withConnectMillis(connection.getConnectTimeout()).withSockets(open));
    } catch (Rejection rejection) {
      throw new Raise(new SocketTimeoutException(rejection.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Raise(
          new InterruptedIOException("Sluice: interrupted while waiting for " + hop.resource()));
    }
    return (result, thrown) -> {
      if (thrown == null) {
        hop.connected();
      } else {
        hop.fail();
      }
      return result;
    };
  }

  /** Wraps a public method of the connection; {@code forBody} if what it returns is the body. */
  synchronized Hook.Exit enter(HttpURLConnection connection, boolean forBody) {
    Hook.Exit exit =
        (result, thrown) -> {
          try {
            InputStream arriving = leave(connection, forBody && result != null, thrown != null);
            if (arriving != null && hasArrived(connection, arriving)) {
              endUnread();
            }
            return result;
          } catch (RuntimeException | Error fault) {
            end(); // Nothing may be watching for the call's end.
            throw fault;
          }
        };
    depth++;
    return exit;
  }

  synchronized boolean isOutermost() {
    return depth == 0;
  }

  void read(boolean atEnd) {
    Ticket current = ticket;
    if (atEnd) {
      end();
    } else if (current != null) {
      current.adopt();
      current.progressed();
    }
  }

  /** The socket is let go first, as another connection may have it before the method returns. */
  synchronized Hook.@Nullable Exit releaseSocket(Object released) {
    if (depth > 0 || released != socket) {
      return null;
    }
    Hook.Exit exit = Hook.Exit.always(this::end);
    use(null);
    return exit;
  }

  synchronized void end() {
    letGo(Phase.OVER);
  }

  /** Whether its socket is open, with no permit, until the body is read or collected. */
  boolean isUnread() {
    return unread;
  }

  private synchronized void endUnread() {
    boolean hasSocket = socket != null;
    end();
    unread = hasSocket;
  }

  /** Returns the body if it is worth seeing whether all of it is here already. */
  private synchronized @Nullable InputStream leave(
      HttpURLConnection connection, boolean gaveBody, boolean threw) {
    if (--depth > 0 || phase == Phase.OVER) {
      return null;
    }
    Object http = SOCKET.find(connection);
    InputStream body = (InputStream) BODY.find(connection);
    Ticket current = ticket;
    if (body == null && current != null && (threw || FAILURE.find(connection) != null)) {
      current.fail();
      end();
    } else if (http == null) {
      end(); // The response has no body, or came from a cache.
    } else if (body == null) {
      watch(connection, http);
    } else if (gaveBody && phase != Phase.READING) {
      startReading(connection, http);
      return body;
    } else if (phase == Phase.REQUEST && current != null) {
      linger(current, http);
      return body;
    }
    return null;
  }

  private void startReading(HttpURLConnection connection, Object http) {
    if (phase == Phase.UNASKED) {
      Ticket again = newTicket(connection);
      ticket = again;
      again.admitUnderWay();
    }
    phase = Phase.READING;
    unread = false;
    cancelTimer();
    watch(connection, http);
  }

  private void linger(Ticket current, Object http) {
    phase = Phase.LINGERING;
    current.progressed();
    current.escape(); // Dropping the connection now is no leak.
    use(http);
    LINGERING.set(this);
    lingerTimer = Background.after(LINGER, this::stopLingering);
  }

  private synchronized void stopLingering() {
    if (phase == Phase.LINGERING) {
      letGo(Phase.UNASKED);
    }
  }

  private void letGo(Phase next) {
    Ticket current = ticket;
    ticket = null;
    phase = next;
    unread = next == Phase.UNASKED;
    if (current != null) {
      current.succeed();
    }
    use(null);
    cancelTimer();
  }

  private void cancelTimer() {
    if (lingerTimer != null) {
      lingerTimer.cancel(false);
      lingerTimer = null;
    }
  }

  private void watch(HttpURLConnection connection, Object http) {
    use(http);
    Ticket current = ticket;
    if (current != null) {
      current.watch(connection, () -> Sockets.close(http), LIBRARY_PACKAGE);
    }
  }

  private void use(@Nullable Object http) {
    if (http != socket) {
      sockets.move(this, socket, http);
      socket = http;
    }
  }

  private Ticket newTicket(HttpURLConnection connection) {
    URL url = connection.getURL();
    return resources.ticket(Kind.HTTP, Origin.of(url.getProtocol(), url.getHost(), url.getPort()));
  }

  /** A chunked stream that finds its end while looking ahead lets its socket go by itself. */
  private static boolean hasArrived(HttpURLConnection connection, InputStream body)
      throws Exception {
    try {
      int available = body.available();
      return HEADER.call(HEADERS.get(connection), "content-length") instanceof String length
          && available >= Long.parseLong(length.strip());
    } catch (IOException | NumberFormatException leftForTheApplicationToFind) {
      return false;
    }
  }
}
