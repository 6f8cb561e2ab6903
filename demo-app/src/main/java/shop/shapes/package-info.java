/** The shop's jobs, one for each classic way to run out of connections. */
@NullMarked
package shop.shapes;

import org.jspecify.annotations.NullMarked;
