/** What {@code java -jar sluice-agent.jar} runs. */
@NullMarked
package dev.sluice.cli;

import org.jspecify.annotations.NullMarked;
