package dev.sluice.guard;

import dev.sluice.call.Rejection;
import dev.sluice.gate.Refusal;

/**
 * Why Sluice refuses a call. Its adapter puts the message in the exception that its library uses
 * for the same event.
 *
 * @param queueFull whether it found no room to wait; otherwise it stands for a timeout
 */
public record Denial(String message, boolean queueFull) {
  static Denial of(Rejection rejection) {
    return new Denial(rejection.getMessage(), rejection.reason() == Refusal.QUEUE_FULL);
  }
}
