/** The adapter for {@code HttpURLConnection}, over http and https. */
@NullMarked
package dev.sluice.adapter.urlconnection;

import org.jspecify.annotations.NullMarked;
