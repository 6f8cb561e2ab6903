/** The adapter for OkHttp 4.4 and later. */
@NullMarked
package dev.sluice.adapter.okhttp;

import org.jspecify.annotations.NullMarked;
