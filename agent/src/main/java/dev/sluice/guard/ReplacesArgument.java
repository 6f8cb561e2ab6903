package dev.sluice.guard;

import dev.sluice.support.Faults;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets entry advice both replace an argument and keep state for its exit: where its result is a
 * {@link By}, that gives the new argument. Advice with no such state uses Byte Buddy's {@code
 * AssignReturned}.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface ReplacesArgument {
  /** The argument's index. */
  int value();

  /** Woven code knows it as a {@link UnaryOperator}, a type that every class loader sees. */
  @SuppressWarnings("FunctionalInterfaceMethodChanged") // That view adds the containment.
  interface By extends UnaryOperator<@Nullable Object> {
    @Nullable Object replace(@Nullable Object argument);

    @Override
    default @Nullable Object apply(@Nullable Object argument) {
      try {
        return replace(argument);
      } catch (Throwable fault) {
        Faults.report(fault);
        return argument;
      }
    }
  }
}
