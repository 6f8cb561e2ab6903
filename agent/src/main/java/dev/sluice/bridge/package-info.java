/** The code that is woven into libraries, and the table through which it reaches the hooks. */
@NullMarked
package dev.sluice.bridge;

import org.jspecify.annotations.NullMarked;
