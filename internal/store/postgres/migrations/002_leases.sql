-- An agent has a lease on each node that runs it, and a run belongs to at most one lease.
ALTER TABLE seats RENAME TO leases;
ALTER INDEX seats_leading RENAME TO leases_leading;
ALTER TABLE runs RENAME COLUMN seat TO lease;
