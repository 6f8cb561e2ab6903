package dev.sluice.settings;

/**
 * One setting as it stands, safe to show.
 *
 * @param value as it was written; empty if it has none, and a placeholder if it is a secret
 * @param source where it was set, or {@code default}
 */
public record Effective(String key, String value, String source) {}
