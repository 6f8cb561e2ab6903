/** Guards unpooled connections to SQL Server. */
@NullMarked
package dev.sluice.adapter.sqlserver;

import org.jspecify.annotations.NullMarked;
