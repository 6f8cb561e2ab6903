package dev.sluice.settings;

import java.util.List;

/** What the places other than the file said at start. Only the file is ever read again. */
record Sources(String arguments, List<Assignment> properties, List<Assignment> variables) {}
