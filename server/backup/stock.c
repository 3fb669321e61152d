#include "backup/stock.h"

#include <stdlib.h>

#include "backup/packer.h"
#include "base/parallel.h"

enum {
    PACKS_AT_ONCE = 16
};

typedef struct {
    Stocked stocked;
    uint32_t pack; /* in `packs` */
} Item;

struct Stock {
    const Destination *destination;
    HeldFiles packs;
    _Atomic bool *is_needed; /* of each */
    Buffer items;            /* by key */
    Packer *packers[SHELVES];
};

typedef struct {
    const Stock *stock;
    size_t first;
} Batch;

static const char *read_contents(Task *task, size_t index, void *context)
{
    const Batch *batch = context;
    const Stock *stock = batch->stock;
    Span lines;
    if (pack_read_contents(task, stock->destination, &stock->packs.items[batch->first + index],
                           &lines))
        return task_copy_text(task, lines);
    task_catch(task, ERR_UNPROCESSABLE);
    return NULL;
}

static bool take_in(Task *outer, Stock *stock, size_t pack, Span lines)
{
    Task task;
    task_begin_inner(&task, outer);
    Item item = {.pack = (uint32_t)pack};
    for (Span line; text_next_line(&lines, &line) && pack_parse_line(&task, line, &item.stocked);)
        buffer_append_item(&stock->items, &item);
    return task_end_inner(&task);
}

static bool read_batch(Task *outer, Stock *stock, size_t first)
{
    Task task;
    task_begin_inner(&task, outer);
    size_t count = smaller(PACKS_AT_ONCE, (int64_t)(stock->packs.count - first));
    const char **contents = parallel_collect(&task, count, read_contents, &(Batch){stock, first});
    for (size_t i = 0; contents && i < count; i++) {
        if (contents[i] && !take_in(&task, stock, first + i, span_of(contents[i])))
            break;
    }
    return task_end_inner(&task);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const Item *)a)->stocked.key.text, ((const Item *)b)->stocked.key.text);
}

Stock *stock_open(Task *task, const Destination *destination)
{
    Stock *stock = task_alloc(task, 1, sizeof *stock);
    if (!stock || !destination_list(task, destination, PACKS, PACK_SUFFIX, &stock->packs))
        return NULL;
    stock->destination = destination;
    stock->is_needed = task_alloc(task, stock->packs.count, sizeof *stock->is_needed);
    stock->items = buffer_new(&task->arena);
    for (Shelf shelf = 0; shelf < SHELVES; shelf++)
        stock->packers[shelf] = packer_new(task, destination);

    for (size_t first = 0; first < stock->packs.count && task_ok(task); first += PACKS_AT_ONCE)
        read_batch(task, stock, first);
    if (stock->items.data)
        qsort(stock->items.data, BUFFER_COUNT(&stock->items, Item), sizeof(Item), compare_keys);
    return task_ok(task) ? stock : NULL;
}

bool stock_reuse(Stock *stock, Checksum key, Piece *piece)
{
    if (!stock->items.data)
        return false;
    const Item *item = bsearch(&(Item){.stocked.key = key}, stock->items.data,
                               BUFFER_COUNT(&stock->items, Item), sizeof(Item), compare_keys);
    if (item) {
        *piece = item->stocked.piece;
        stock->is_needed[item->pack] = true;
    }
    return item != NULL;
}

bool stock_add(Task *task, Stock *stock, Shelf shelf, Checksum key, Span plain, Piece *piece)
{
    return packer_add(task, stock->packers[shelf], key, plain, piece);
}

bool stock_finish(Task *task, Stock *stock, TextList *packs, int64_t *bytes_written)
{
    Buffer names = buffer_new(&task->arena);
    for (size_t i = 0; i < stock->packs.count; i++) {
        if (stock->is_needed[i])
            buffer_append_item(&names, &stock->packs.items[i].name);
    }

    *bytes_written = 0;
    for (Shelf shelf = 0; shelf < SHELVES; shelf++) {
        const Buffer *written;
        int64_t bytes;
        if (!packer_finish(task, stock->packers[shelf], &written, &bytes))
            return false;
        *bytes_written += bytes;
        for (size_t i = 0; i < BUFFER_COUNT(written, PackId); i++) {
            const char *name = pack_name(task, BUFFER_ITEMS(written, PackId)[i]);
            buffer_append_item(&names, &name);
        }
    }
    *packs = (TextList){BUFFER_ITEMS(&names, const char *), BUFFER_COUNT(&names, const char *)};
    return task_ok(task);
}
