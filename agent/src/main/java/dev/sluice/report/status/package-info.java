/** What the agent knows at this moment, as one JSON document. */
@NullMarked
package dev.sluice.report.status;

import org.jspecify.annotations.NullMarked;
