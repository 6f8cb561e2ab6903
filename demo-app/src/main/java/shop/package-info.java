/** The command line of a shop whose jobs ask for more connections than there are. */
@NullMarked
package shop;

import org.jspecify.annotations.NullMarked;
