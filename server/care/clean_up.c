#include "care/clean_up.h"

#include "catalog/load.h"
#include "catalog/names.h"

bool clean_up_load_table(Scope *scope, Identifier name, Relation *table)
{
    Cached loaded;
    if (!load_relation(scope, name, KIND_TABLE, ROW_UNLOCKED, &loaded))
        return false;
    *table = loaded.relation;
    return retention_allows_deletion(scope->task, &table->document->metadata) ||
           fail(scope->task, ERR_FORBIDDEN,
                "%s has gc.enabled=false, since other tables may need its files",
                identifier_display(scope->task, name));
}
