/**
 * Reading and checking settings, and finding the rules that apply to a resource.
 *
 * <p>This runs before every application's {@code main}, so it keeps to {@code java.base} and does
 * without lambdas, streams and regular expressions, whose first use is slow. No message repeats a
 * value, other than the path of the settings file: any of them may hold a secret.
 */
@NullMarked
package dev.sluice.settings;

import org.jspecify.annotations.NullMarked;
