package dev.sluice.library;

import dev.sluice.support.Faults;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What woven code calls. It sees hooks only as {@link BiFunction}s, a type that every loader knows.
 * Whatever a hook throws is reported and swallowed, so that the call goes through; to throw at the
 * application on purpose, a hook throws {@link Raise}.
 */
@SuppressWarnings("FunctionalInterfaceMethodChanged") // The BiFunction view adds the containment.
public final class Hook {
  private Hook() {}

  /** Runs before a method, and may have something run after it. */
  @FunctionalInterface
  public interface Around extends BiFunction<Object, @Nullable Object[], @Nullable Object> {
    /**
     * Returns what to run when the method ends, if anything.
     *
     * @param self the receiver; for a static method, its class
     * @param arguments changes to this array reach the method
     */
    @Nullable Exit enter(Object self, @Nullable Object[] arguments) throws Exception;

    @Override
    default @Nullable Object apply(Object self, @Nullable Object[] arguments) {
      try {
        return enter(self, arguments);
      } catch (Raise deliberate) {
        throw deliberate.unwrap();
      } catch (Throwable fault) {
        Faults.report(fault);
        return null;
      }
    }
  }

  /** Runs before a method, cheaply: it sees no arguments, and cannot fail the call. */
  @FunctionalInterface
  public interface Before extends BiFunction<Object, @Nullable Object, @Nullable Object> {
    @Nullable Exit enter(Object self) throws Exception;

    @Override
    default @Nullable Object apply(Object self, @Nullable Object none) {
      try {
        return enter(self);
      } catch (Throwable fault) {
        Faults.report(fault);
        return null;
      }
    }
  }

  /** Runs when a method returns or throws. */
  @FunctionalInterface
  public interface Exit
      extends BiFunction<@Nullable Object, @Nullable Throwable, @Nullable Object> {
    /** What a shortcut returns to spare a call its other hook, and do no more. */
    Exit NOTHING = (result, thrown) -> result;

    /** Returns {@code result} to change nothing. Any other object is returned in its place. */
    @Nullable Object exit(@Nullable Object result, @Nullable Throwable thrown) throws Exception;

    @Override
    default @Nullable Object apply(@Nullable Object result, @Nullable Throwable thrown) {
      try {
        return exit(result, thrown);
      } catch (Raise deliberate) {
        throw deliberate.unwrap();
      } catch (Throwable fault) {
        Faults.report(fault);
        return result;
      }
    }

    /** Runs an action however the method ends, and changes nothing. */
    static Exit always(Runnable action) {
      return (result, thrown) -> {
        action.run();
        return result;
      };
    }
  }

  /** An exit that also skips the method's body. Woven code knows it by {@link Runnable}. */
  @FunctionalInterface
  public interface Skip extends Exit, Runnable {
    @Override
    default void run() {}
  }

  /** Runs when a method or constructor returns normally. It cannot change the outcome. */
  @FunctionalInterface
  public interface After extends BiFunction<Object, @Nullable Object, @Nullable Object> {

    void after(Object self, @Nullable Object result) throws Exception;

    @Override
    default @Nullable Object apply(Object self, @Nullable Object result) {
      try {
        after(self, result);
      } catch (Throwable fault) {
        Faults.report(fault);
      }
      return null;
    }
  }
}
