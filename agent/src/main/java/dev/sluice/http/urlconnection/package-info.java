/** The adapter for {@code HttpURLConnection}, over http and https. */
@NullMarked
package dev.sluice.http.urlconnection;

import org.jspecify.annotations.NullMarked;
