/** Alerts: what they hold, how repeats are folded, and how they reach standard error. */
@NullMarked
package dev.sluice.alert;

import org.jspecify.annotations.NullMarked;
