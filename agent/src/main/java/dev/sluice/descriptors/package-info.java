/** The process-wide budget of file descriptors. */
@NullMarked
package dev.sluice.descriptors;

import org.jspecify.annotations.NullMarked;
