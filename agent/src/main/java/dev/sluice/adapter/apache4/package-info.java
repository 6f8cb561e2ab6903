/**
 * The adapters for Apache HttpClient 4 and HttpAsyncClient 4. The latter is a jar of its own, so
 * only {@code Async4} may name its types.
 */
@NullMarked
package dev.sluice.adapter.apache4;

import org.jspecify.annotations.NullMarked;
