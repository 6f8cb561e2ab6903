package dev.sluice.report.status;

import static java.util.Map.entry;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Notices well-known pools and clients that have no adapter, so that nobody takes their calls to be
 * guarded. It changes no class, and costs one hash look-up for each that is loaded.
 */
public final class Unsupported implements ClassFileTransformer {
  private static final String CLIENT = "its calls are not limited or watched";
  private static final String POOL = "its borrows are not limited or watched, only its connects";

  /** By a class that is loaded when the library is used. */
  private static final Map<String, LibraryStatus> KNOWN =
      Map.ofEntries(
          known("io.r2dbc.spi.Connection", "R2DBC", CLIENT),
          known("io.vertx.core.http.impl.HttpClientImpl", "Vert.x HTTP client", CLIENT),
          known("io.vertx.sqlclient.SqlClient", "Vert.x SQL client", CLIENT),
          known("io.grpc.ManagedChannel", "gRPC", CLIENT),
          known("org.asynchttpclient.AsyncHttpClient", "AsyncHttpClient", CLIENT),
          known("org.apache.commons.httpclient.HttpClient", "Commons HttpClient 3", CLIENT),
          known("com.linecorp.armeria.client.WebClient", "Armeria client", CLIENT),
          known("io.micronaut.http.client.netty.DefaultHttpClient", "Micronaut client", CLIENT),
          known(
              "software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient",
              "AWS SDK Netty client",
              CLIENT),
          known("oracle.ucp.jdbc.PoolDataSource", "Oracle UCP", POOL),
          known("org.apache.commons.dbcp.BasicDataSource", "Commons DBCP 1", POOL),
          known("org.vibur.dbcp.ViburDBCPDataSource", "Vibur DBCP", POOL));

  /** Keys of {@link #KNOWN}. Hashing a record would load classes from inside the transformer. */
  private final Set<String> seen = ConcurrentHashMap.newKeySet();

  public Unsupported(Instrumentation instrumentation) {
    instrumentation.addTransformer(this);
    for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
      notice(internal(loaded.getName()));
    }
  }

  public List<LibraryStatus> seen() {
    return seen.stream().map(KNOWN::get).toList();
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    if (internalName != null) {
      notice(internalName);
    }
    return null;
  }

  private void notice(String internalName) {
    if (KNOWN.containsKey(internalName)) {
      seen.add(internalName);
    }
  }

  private static Map.Entry<String, LibraryStatus> known(String type, String name, String reason) {
    return entry(internal(type), new LibraryStatus(name, LibraryStatus.State.UNSUPPORTED, reason));
  }

  private static String internal(String className) {
    return className.replace('.', '/');
  }
}
