package dev.sluice.guard;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares an accessor for what an adapter cannot name: a member or class that is not public, or
 * whose signature differs between versions. The version check reads it like any other reference.
 *
 * <p>It goes on a {@code static native} method, whose body the adapter's loader supplies. That
 * method takes the receiver first, unless the member is static, and then the member's own
 * parameters. A type that cannot be named is written {@code Object}. With a value to store and no
 * result, a field's accessor is a setter. With neither a field nor a method, it returns the class.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface Hidden {
  /** The full name of the class that has or inherits the member; by default, the receiver's. */
  String type() default "";

  /** The field's name, or its names in different versions. */
  String[] field() default {};

  /**
   * The method or {@code <init>}, selected as in {@link Hook#method} and by its number of
   * parameters. Of several, the first that exists is used.
   */
  String[] method() default {};

  /** Whether only some versions have it. Where it is absent, the accessor returns null or zero. */
  boolean optional() default false;

  /** Whether to call the named class's own code, and not a subclass's override. */
  boolean exact() default false;
}
