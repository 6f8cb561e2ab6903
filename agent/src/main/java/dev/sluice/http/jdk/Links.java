package dev.sluice.http.jdk;

import dev.sluice.resource.Resource;
import dev.sluice.support.IdentityTable;
import java.util.List;

/** The {@link Link} of each client to each origin. */
final class Links {
  /** The hooks for HTTP/2 are planned apart from the others, and a JVM has one such client. */
  static final Links ALL = new Links();

  /** By resource, so that they are forgotten with it; then by client. */
  private final IdentityTable<IdentityTable<Link>> links = new IdentityTable<>();

  private Links() {}

  Link between(Object client, Resource origin) {
    IdentityTable<Link> byClient = links.getOrMake(origin, IdentityTable::new);
    return byClient.getOrMake(client, () -> new Link(origin.name(), client));
  }

  List<Link> all() {
    return links.values().stream().flatMap(byClient -> byClient.values().stream()).toList();
  }
}
