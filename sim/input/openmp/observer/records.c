#include "sim/input/openmp/observer/records.h"

static GPtrArray *blocks;
static BlockRecord *spare;

static void summarise(Summary *summary, const BlockRecord *record)
{
    summary->read[record->is_atomic] = bits_or(summary->read[record->is_atomic], record->read);
    summary->written[record->is_atomic] = bits_or(summary->written[record->is_atomic], record->written);
}

void record_add(Marks *marks, Stamp stamp, const LockSet *guard, bool is_atomic)
{
    Block *block = marks->block;
    if (block->records == NULL && block->summary == NULL)
        g_ptr_array_add((GPtrArray *)records_blocks(), block);
    BlockRecord *record = spare != NULL ? spare : g_new(BlockRecord, 1);
    spare = spare != NULL ? spare->older : NULL;
    *record = (BlockRecord){.older = block->records,
                            .stamp = stamp,
                            .guard = guard,
                            .is_atomic = is_atomic,
                            .read = marks->read,
                            .written = marks->written,
                            .read_by = marks->read_by,
                            .written_by = marks->written_by};
    marks->read_by = marks->written_by = (Codes){0};
    block->records = record;
    if (block->summary != NULL)
        summarise(block->summary, record);
}

void record_remove(BlockRecord **link)
{
    BlockRecord *record = *link;
    *link = record->older;
    codes_clear(&record->read_by);
    codes_clear(&record->written_by);
    record->older = spare;
    spare = record;
}

ShortCode record_code(const BlockRecord *record, unsigned byte, bool is_write)
{
    return code_at(is_write ? &record->written_by : &record->read_by, byte);
}

Summary *records_summary(Block *block)
{
    if (block->summary == NULL) {
        block->summary = g_new0(Summary, 1);
        for (const BlockRecord *record = block->records; record != NULL; record = record->older)
            summarise(block->summary, record);
    }
    return block->summary;
}

const GPtrArray *records_blocks(void)
{
    if (blocks == NULL)
        blocks = g_ptr_array_new();
    return blocks;
}

void records_clear(Block *block)
{
    while (block->records != NULL)
        record_remove(&block->records);
    g_clear_pointer(&block->summary, g_free);
}

void records_end_stretch(void)
{
    g_ptr_array_set_size((GPtrArray *)records_blocks(), 0);
}

bool guards_meet(const LockSet *a, const LockSet *b)
{
    for (; a != NULL; a = a->rest)
        for (const LockSet *other = b; other != NULL; other = other->rest)
            if (a->lock == other->lock && !(a->is_shared && other->is_shared))
                return true;
    return false;
}
