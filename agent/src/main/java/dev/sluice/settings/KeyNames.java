package dev.sluice.settings;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the settings that a key or an environment variable stands for. */
final class KeyNames {
  static final String VARIABLE_PREFIX = "SLUICE_";
  private static final String RULE_VARIABLE_PREFIX = "SLUICE_RULE_";

  /** One setting under its full key, with the name of its rule if it is part of one. */
  record Target(String fullKey, Key key, @Nullable String rule) {
    static Target inRule(String rule, Key key) {
      return new Target(Key.rulePrefix(rule) + key.label, key, rule);
    }
  }

  /** Everything outside rules, by key and by variable. */
  private final Map<String, Target> fixed = new LinkedHashMap<>();

  /** The rules written with their punctuation, by their environment form. */
  private final Map<String, Set<String>> rules = new LinkedHashMap<>();

  KeyNames() {
    for (Key key : Key.values()) {
      if (key.scope == Key.Scope.PROCESS) {
        add(Key.PREFIX, key);
      } else if (key.scope == Key.Scope.RESOURCE) {
        for (Kind kind : Kind.values()) {
          add(kind.keyPrefix(), key);
        }
      }
    }
  }

  private void add(String prefix, Key key) {
    Target target = new Target(prefix + key.label, key, null);
    fixed.put(target.fullKey(), target);
    fixed.put(variable(target.fullKey()), target);
  }

  static String variable(String key) {
    return key.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }

  /** Notes how rules are spelled, so that variables can be traced back to them. */
  void learnRules(List<Assignment> assignments) {
    for (Assignment assignment : assignments) {
      for (Target target : find(assignment)) {
        String rule = target.rule();
        if (rule != null) {
          Set<String> spellings = rules.getOrDefault(variable(rule), new TreeSet<>());
          spellings.add(rule);
          rules.put(variable(rule), spellings);
        }
      }
    }
  }

  /**
   * Returns nothing for an unknown key, and several only for a variable that fits several rules.
   */
  List<Target> find(Assignment assignment) {
    String name = assignment.key();
    boolean isVariable = assignment.inEnvironment();
    if (!isVariable && !name.startsWith(Key.PREFIX)) {
      return List.of();
    }
    Target target = fixed.get(name);
    if (target != null) {
      return List.of(target);
    }
    String prefix = isVariable ? RULE_VARIABLE_PREFIX : Key.RULE_PREFIX;
    if (!name.startsWith(prefix) || !Spelling.isName(name)) {
      return List.of();
    }
    String rest = name.substring(prefix.length());
    Key key = longestEnding(rest, isVariable);
    if (key == null) {
      return List.of();
    }
    String rule = rest.substring(0, rest.length() - key.label.length() - 1);
    if (!isVariable) {
      return List.of(Target.inRule(rule, key));
    }
    List<Target> targets = new ArrayList<>();
    String unlearned = rule.toLowerCase(Locale.ROOT).replace('_', '-');
    for (String spelling : rules.getOrDefault(variable(rule), Set.of(unlearned))) {
      targets.add(Target.inRule(spelling, key));
    }
    return targets;
  }

  private static @Nullable Key longestEnding(String text, boolean isVariable) {
    Key longest = null;
    for (Key key : Key.values()) {
      String ending = isVariable ? variable("." + key.label) : "." + key.label;
      if (key.scope != Key.Scope.PROCESS
          && text.length() > ending.length()
          && text.endsWith(ending)
          && (longest == null || key.label.length() > longest.label.length())) {
        longest = key;
      }
    }
    return longest;
  }

  /** Returns the known full key that an unknown key or variable is most like. */
  String nearest(String name) {
    List<String> candidates = new ArrayList<>();
    for (Target target : fixed.values()) {
      if (!candidates.contains(target.fullKey())) {
        candidates.add(target.fullKey());
      }
    }
    // The rule's name is taken to be the third word, or all from there to the last word.
    char separator = name.startsWith(VARIABLE_PREFIX) ? '_' : '.';
    int start = name.indexOf(separator, Key.PREFIX.length()) + 1;
    int end = name.indexOf(separator, start);
    if (start > 0 && end > start) {
      addRuleKeys(name.substring(start, end), candidates);
      addRuleKeys(name.substring(start, name.lastIndexOf(separator)), candidates);
    }
    String nearest = candidates.get(0);
    int least = Integer.MAX_VALUE;
    for (String candidate : candidates) {
      int distance = distance(name, candidate);
      if (distance < least) {
        least = distance;
        nearest = candidate;
      }
    }
    return nearest;
  }

  private static void addRuleKeys(String rule, List<String> candidates) {
    for (Key key : Key.values()) {
      if (key.scope != Key.Scope.PROCESS) {
        candidates.add(Key.rulePrefix(rule) + key.label);
      }
    }
  }

  /** Counts the edits between two keys, leaving case and the kind of punctuation aside. */
  static int distance(String name, String other) {
    return Spelling.distance(variable(name), variable(other));
  }
}
