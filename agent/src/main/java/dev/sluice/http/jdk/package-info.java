/** The adapter for {@code java.net.http.HttpClient}. */
@NullMarked
package dev.sluice.http.jdk;

import org.jspecify.annotations.NullMarked;
