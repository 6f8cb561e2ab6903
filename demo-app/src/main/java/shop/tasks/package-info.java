/** Starting tasks, joining them and counting how they ended. */
@NullMarked
package shop.tasks;

import org.jspecify.annotations.NullMarked;
