/** The adapter for Tomcat's JDBC pool. */
@NullMarked
package dev.sluice.adapter.tomcat;

import org.jspecify.annotations.NullMarked;
