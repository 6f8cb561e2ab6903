/** Small tools that several parts share. */
@NullMarked
package dev.sluice.support;

import org.jspecify.annotations.NullMarked;
