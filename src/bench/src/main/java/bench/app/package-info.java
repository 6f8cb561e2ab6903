/** Ordinary programs that the end-to-end measurements run with and without the agent. */
@NullMarked
package bench.app;

import org.jspecify.annotations.NullMarked;
