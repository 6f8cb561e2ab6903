/** Guards connections through MariaDB's driver, and borrows from its own pool. */
@NullMarked
package dev.sluice.adapter.mariadb;

import org.jspecify.annotations.NullMarked;
