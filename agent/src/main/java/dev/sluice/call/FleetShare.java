package dev.sluice.call;

/**
 * Where one resource stands in its fleet, as last heard.
 *
 * @param limit the lowest {@code fleet-limit} of any member
 * @param share the permits that this process may use
 * @param members the gates that share the limit; 0 while this one is not among them
 * @param leased the permits that all members have together
 */
public record FleetShare(int limit, int share, int members, long leased) {}
