/** An ordinary Spring Boot application that knows nothing of Sluice. */
@NullMarked
package example.shop;

import org.jspecify.annotations.NullMarked;
