/* The places that a relation takes for itself, and the rules that keep them apart. */
#pragma once

#include "catalog/catalog.h"
#include "metastore/locations.h"

/* These fail for a place that is not allowed. One that an earlier claim holds is left out. */
bool claims_add(Scope *scope, Claims *claims, const char *location, bool exclusive);

/* Adds the places that `metadata` names and `previous`, which may be NULL, does not. */
bool claims_add_metadata(Scope *scope, Claims *claims, const Metadata *metadata,
                         const Metadata *previous);

/* These give a copy, without those that are no longer allowed. */
Claims claims_still_allowed(Scope *scope, Claims claims);
Claims claims_join(Scope *scope, Claims first, Claims second);

/* Fails if anything but the relation `own_id` is in the way. */
bool claims_check(Scope *scope, Claims claims, int64_t own_id);
bool claims_check_uuid(Scope *scope, Uuid uuid, int64_t own_id);

/* LOCK_LOCATIONS must have been held since the check. */
bool claims_store(Scope *scope, Claims claims, int64_t relation_id);

/* Cancels the deletions that are queued for a relation that is being brought back, or fails if one
 * has begun. A job that ended after `read_at` may have deleted what was read then. LOCK_LOCATIONS
 * must be held. */
bool claims_revive_files(Scope *scope, const Pointer *pointer, Claims claims, int64_t read_at);

/* The same for a live table that gets expired snapshots back. Its clean-ups stay queued, since they
 * spare what it reaches when they run. */
bool claims_revive_snapshots(Scope *scope, const Pointer *pointer, int64_t read_at);
