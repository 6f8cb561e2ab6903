/** Finds the application's Micrometer registries, and puts Sluice's meters in them. */
@NullMarked
package dev.sluice.adapter.micrometer;

import org.jspecify.annotations.NullMarked;
