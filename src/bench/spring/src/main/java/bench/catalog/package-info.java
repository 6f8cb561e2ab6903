/** A Spring Boot service with default settings, whose one request reads one row. */
@NullMarked
package bench.catalog;

import org.jspecify.annotations.NullMarked;
