/** The read-only HTTP endpoint behind {@code sluice.monitor.port}. */
@NullMarked
package dev.sluice.report.endpoint;

import org.jspecify.annotations.NullMarked;
