package dev.sluice.http.apache;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;

/** The four clients, and the classes to weave in each. */
public enum Apache implements Library {
  CLASSIC_4(
      "apache4",
      "org.apache.http.",
      Classic4.POOLING,
      Classic4.BASIC,
      Classic4.FULL,
      Classic4.MINIMAL,
      Classic4.HOLDER,
      Classic4.POOLED,
      Classic4.ENTITY,
      Classic4.SOCKET,
      Classic4.STREAM),
  ASYNC_4(
      "apache4-async",
      "org.apache.http.",
      Async4.POOLING,
      Async4.FULL,
      Async4.MINIMAL,
      Async4.BUILDER,
      Async4.CLIENT),
  CLASSIC_5(
      "apache5",
      "org.apache.hc.",
      Classic5.POOLING,
      Classic5.BASIC,
      Classic5.HOLDER,
      Classic5.ENTITY,
      Classic5.SOCKET,
      Classic5.STREAM),
  ASYNC_5(
      "apache5-async",
      "org.apache.hc.",
      Async5.POOLING,
      Async5.RUNTIME,
      Async5.ENDPOINT,
      Async5.BUILDER,
      Async5.CLIENT);

  private final String id;
  private final String root;

  @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
  private final List<String> classes;

  Apache(String id, String root, String... classes) {
    this.id = id;
    this.root = root;
    this.classes = List.of(classes);
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public String root() {
    return root;
  }

  @Override
  public List<String> classes() {
    return classes;
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    switch (this) {
      case CLASSIC_4 -> Classic4.plan(plan, resources);
      case ASYNC_4 -> Async4.plan(plan, resources);
      case CLASSIC_5 -> Classic5.plan(plan, resources);
      case ASYNC_5 -> Async5.plan(plan, resources);
    }
  }
}
