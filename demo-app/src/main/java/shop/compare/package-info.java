/** Runs the shapes in forked JVMs, without and with a Java agent, and tabulates them. */
@NullMarked
package shop.compare;

import org.jspecify.annotations.NullMarked;
