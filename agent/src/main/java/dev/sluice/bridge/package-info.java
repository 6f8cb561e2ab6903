/** The one class that Sluice defines in {@code java.lang}, where all woven code can reach it. */
@NullMarked
package dev.sluice.bridge;

import org.jspecify.annotations.NullMarked;
