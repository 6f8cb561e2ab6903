package dev.sluice.fleet;

/**
 * The ledger's answer to a claim.
 *
 * @param share the permits that the member may use from now on
 * @param target the share that it is due, once others have given theirs back
 * @param limit the lowest limit of any member
 * @param leased the permits that all members hold together
 * @param settling whether the ledger may not know every holder yet, so that shares stay as they are
 * @param moving whether a permit has lately changed hands
 */
record Grant(
    int share, int target, int limit, int members, long leased, boolean settling, boolean moving) {}
