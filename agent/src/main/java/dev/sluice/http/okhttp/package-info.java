/** The adapter for OkHttp 4.4 and later. */
@NullMarked
package dev.sluice.http.okhttp;

import org.jspecify.annotations.NullMarked;
