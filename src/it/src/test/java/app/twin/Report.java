package app.twin;

import java.io.Serializable;

/**
 * What the program saw of one run.
 *
 * @param unfinished tasks that had not ended when the run was cut off
 * @param longestWaitMillis the longest that a call took to give a connection or response, or to
 *     fail
 */
public record Report(
    int failed,
    String firstFailure,
    int unfinished,
    long commits,
    long bytes,
    long millis,
    long longestWaitMillis)
    implements Serializable {}
