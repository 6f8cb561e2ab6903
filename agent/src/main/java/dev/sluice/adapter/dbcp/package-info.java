/** The adapter for Commons DBCP 2, and for Tomcat's copy of it. */
@NullMarked
package dev.sluice.adapter.dbcp;

import org.jspecify.annotations.NullMarked;
