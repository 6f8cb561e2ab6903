package dev.sluice.bridge;

import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The only thing that woven code can see of Sluice.
 *
 * <p>It is renamed and defined in {@code java.lang}, because every class loader delegates that
 * package and every module reads it, and because, unlike extending the boot class path, that draws
 * no warning and keeps class data sharing. So it may use nothing but {@code java.base}.
 */
public final class SluiceBridge {
  /** Takes the arguments of {@link #link}. Set before any class is woven. */
  @SuppressWarnings({"NonFinalStaticField", "NullAway.Init"})
  public static volatile Function<Object[], CallSite> linker;

  private SluiceBridge() {}

  /** Links a call of advice. If that fails the call does nothing, as an error would be for good. */
  public static CallSite link(
      MethodHandles.Lookup caller, String method, MethodType type, String adviceClass) {
    try {
      return linker.apply(new Object[] {caller.lookupClass(), method, type, adviceClass});
    } catch (Throwable reportedAlready) {
      return new ConstantCallSite(MethodHandles.empty(type));
    }
  }

  /** The argument that a method goes on with, given what its entry advice returned. */
  @SuppressWarnings("unchecked")
  public static Object replace(Object entered, Object argument) {
    return entered instanceof UnaryOperator<?> replacement
        ? ((UnaryOperator<Object>) replacement).apply(argument)
        : argument;
  }
}
