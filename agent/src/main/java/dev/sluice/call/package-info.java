/** Resources and the calls of their calls: what adapters use, and what the watch looks at. */
@NullMarked
package dev.sluice.call;

import org.jspecify.annotations.NullMarked;
