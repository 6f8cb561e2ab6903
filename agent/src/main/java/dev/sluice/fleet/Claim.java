package dev.sluice.fleet;

import java.util.List;

/**
 * What one member tells the ledger.
 *
 * @param books name the limit that is shared; see {@link Books}
 * @param serial rises with each claim, so that one which was held up cannot undo a later one
 * @param answered the serial of the last claim that the ledger answered, or 0 if it owes no memory
 * @param limit this member's own {@code fleet-limit}
 * @param most the largest share that it could use; 0 if it is leaving
 * @param demand the permits that it has work for
 * @param held the most that it will have in use until it is told otherwise
 * @param knew how many members the ledger had when it was last sure of that, or 0
 */
record Claim(
    List<String> books,
    String member,
    long serial,
    long answered,
    int limit,
    int most,
    int demand,
    int held,
    int knew) {

  boolean isLeaving() {
    return most == 0;
  }
}
