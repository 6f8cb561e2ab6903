/** Start-up: the private class loader, the wiring of the parts, and the class transformer. */
@NullMarked
package dev.sluice.boot;

import org.jspecify.annotations.NullMarked;
