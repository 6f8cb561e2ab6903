/**
 * Finds a library's classes, checks that its adapter fits them, weaves the advice in and links it.
 */
@NullMarked
package dev.sluice.weave;

import org.jspecify.annotations.NullMarked;
