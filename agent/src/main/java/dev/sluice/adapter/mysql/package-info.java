/** Guards unpooled connections through MySQL Connector/J. */
@NullMarked
package dev.sluice.adapter.mysql;

import org.jspecify.annotations.NullMarked;
