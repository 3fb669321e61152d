/* What the load test does to one of its tables, with the checks that go with it. Private to bench/.
 */
#pragma once

#include "bench/worker.h"

/* Creates the table, and gives each branch `snapshots` to start with. */
bool table_create(Task *task, Worker *worker, Table *table, int64_t snapshots);

/* Loads the table, and checks that it has not gone back in time. `tag` may be NULL. */
bool table_load(Task *task, Worker *worker, Table *table, EntityTag *tag, HttpResponse *response);

/* Loads the table, and compares all its branches with their ledgers. */
bool table_audit(Task *task, Worker *worker, Table *table);

typedef struct {
    Table *table;
    Ledger *branch;
} AppendTarget;

/* Appends a snapshot to each, in a transaction if there are several, and retries conflicts as an
 * engine would. Where others write too, each try starts with a load. */
bool table_append(Task *task, Worker *worker, const AppendTarget *targets, size_t count,
                  bool is_shared);

/* Once every table is audited: a transaction in doubt must have landed whole, or not at all. */
void table_audit_transactions(const Worker *worker);
