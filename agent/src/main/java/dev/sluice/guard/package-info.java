/** All that an adapter sees of Sluice: the guards, and the annotations that place its hooks. */
@NullMarked
package dev.sluice.guard;

import org.jspecify.annotations.NullMarked;
