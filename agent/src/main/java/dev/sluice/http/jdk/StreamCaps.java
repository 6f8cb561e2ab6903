package dev.sluice.http.jdk;

import dev.sluice.gate.Gate;
import dev.sluice.resource.Resource;
import dev.sluice.support.IdentityTable;
import org.jspecify.annotations.Nullable;

/** The HTTP/2 streams that each origin allows each client, as far as calls have shown. */
final class StreamCaps {
  /** By resource, so that they are forgotten with it; then by client. */
  private final IdentityTable<IdentityTable<Gate>> caps = new IdentityTable<>();

  private volatile boolean any;

  @Nullable Gate find(Resource origin, Object client) {
    IdentityTable<Gate> byClient = any ? caps.get(origin) : null;
    return byClient == null ? null : byClient.get(client);
  }

  void set(Resource origin, Object client, int streams) {
    any = true;
    int limit = Math.max(1, streams);
    Gate cap = caps.getOrMake(origin, IdentityTable::new).getOrMake(client, () -> new Gate(limit));
    if (cap.limit() != limit) {
      cap.resize(limit);
    }
  }

  /** The origin now answers in HTTP/1.1, where each call has a connection of its own. */
  void lift(Resource origin, Object client) {
    Gate cap = find(origin, client);
    if (cap != null) {
      cap.resize(Integer.MAX_VALUE);
    }
  }
}
