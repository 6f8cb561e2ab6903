/** What an adapter implements and uses: the library interface, hooks and reflection. */
@NullMarked
package dev.sluice.library;

import org.jspecify.annotations.NullMarked;
