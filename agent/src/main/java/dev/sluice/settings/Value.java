package dev.sluice.settings;

/** A value that passed its check, and where it was set. */
record Value(Object parsed, String source) {}
