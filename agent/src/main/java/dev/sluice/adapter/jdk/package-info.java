/** The adapter for {@code java.net.http.HttpClient}. */
@NullMarked
package dev.sluice.adapter.jdk;

import org.jspecify.annotations.NullMarked;
