/** One package for each library. An adapter only translates between its library and a guard. */
@NullMarked
package dev.sluice.adapter;

import org.jspecify.annotations.NullMarked;
