/** Sluice's meters, in the application's Micrometer registries and in the agent's own. */
@NullMarked
package dev.sluice.report.meters;

import org.jspecify.annotations.NullMarked;
