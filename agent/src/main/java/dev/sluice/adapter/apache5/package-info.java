/** The adapters for Apache HttpClient 5, classic and asynchronous. */
@NullMarked
package dev.sluice.adapter.apache5;

import org.jspecify.annotations.NullMarked;
