#include "sim/input/openmp/observer/shadow.h"

enum { CHUNK_BLOCKS = 128, CHUNK_BYTES = CHUNK_BLOCKS * BLOCK_BYTES, RECENT_CHUNKS = 1024 };

ShadowSlot shadow_slots[1 << SHADOW_SLOT_BITS];

static struct {
    GHashTable *chunks; /* number -> CHUNK_BLOCKS blocks */
    Block *recent[RECENT_CHUNKS];
    GPtrArray *used, *spare; /* Marks; the spare ones are empty */
    GPtrArray *spare_codes;
} shadow;

__attribute__((constructor(101))) static void shadow_start(void)
{
    shadow.chunks = g_hash_table_new(NULL, NULL);
    shadow.used = g_ptr_array_new();
    shadow.spare = g_ptr_array_new();
    shadow.spare_codes = g_ptr_array_new();
}

static ShortCode *codes_spread(ShortCode code)
{
    IN_OBSERVER;
    GPtrArray *spare = shadow.spare_codes;
    ShortCode *each = spare->len > 0 ? spare->pdata[--spare->len] : g_new(ShortCode, CODES_PER_BLOCK);
    for (int i = 0; i < CODES_PER_BLOCK; i++)
        each[i] = code;
    return each;
}

void codes_add(Codes *codes, size_t byte, size_t size, ShortCode code)
{
    if (codes->each == NULL)
        *codes = codes->only == 0 ? (Codes){.only = code} : (Codes){.each = codes_spread(codes->only)};
    for (size_t i = byte / BYTES_PER_CODE; codes->each != NULL && i <= (byte + size - 1) / BYTES_PER_CODE; i++)
        codes->each[i] = code;
}

void codes_clear(Codes *codes)
{
    if (codes->each != NULL)
        g_ptr_array_add(shadow.spare_codes, codes->each);
    *codes = (Codes){0};
}

static Block *chunk_at(uintptr_t number)
{
    Block *chunk = g_hash_table_lookup(shadow.chunks, GSIZE_TO_POINTER(number));
    if (chunk == NULL) {
        chunk = g_new(Block, CHUNK_BLOCKS);
        for (uintptr_t i = 0; i < CHUNK_BLOCKS; i++)
            chunk[i] = (Block){.base = number * CHUNK_BYTES + i * BLOCK_BYTES};
        g_hash_table_insert(shadow.chunks, GSIZE_TO_POINTER(number), chunk);
    }
    return chunk;
}

Block *shadow_block(uintptr_t address)
{
    const uintptr_t number = address / CHUNK_BYTES;
    Block **recent = &shadow.recent[number % RECENT_CHUNKS];
    if (*recent == NULL || (*recent)->base != number * CHUNK_BYTES)
        *recent = chunk_at(number);
    return &(*recent)[address % CHUNK_BYTES / BLOCK_BYTES];
}

static Marks *marks_of(Block *block, bool is_atomic)
{
    if (block->marks[is_atomic] == NULL) {
        Marks *marks = shadow.spare->len > 0 ? shadow.spare->pdata[--shadow.spare->len] : g_new0(Marks, 1);
        marks->block = block;
        marks->is_atomic = is_atomic;
        g_ptr_array_add(shadow.used, block->marks[is_atomic] = marks);
    }
    return block->marks[is_atomic];
}

Marks *shadow_mark(uintptr_t address, size_t size, bool is_write, bool is_atomic, uintptr_t code)
{
    Marks *marks = marks_of(shadow_block(address), is_atomic);
    Bits *bits = is_write ? &marks->written : &marks->read;
    const size_t first = address % BLOCK_BYTES;
    const size_t end = first + size;
    uint64_t news = 0;
    for (size_t at = first, next = 0; at < end; at = next) {
        next = MIN(end, (at | 63) + 1);
        const uint64_t fresh = UINT64_MAX >> (64 - (next - at)) << at % 64 & ~marks->written.word[at / 64];
        news |= fresh & ~bits->word[at / 64];
        bits->word[at / 64] |= fresh;
    }
    if (news != 0)
        codes_set(is_write ? &marks->written_by : &marks->read_by, first, size, (ShortCode)code);
    return marks;
}

void shadow_visit_range(uintptr_t start, uintptr_t end, void (*visit)(Block *block, Bits bits))
{
    for (uintptr_t base = block_base(start); base < end; base += BLOCK_BYTES) {
        if (base % CHUNK_BYTES == 0 && !g_hash_table_contains(shadow.chunks, GSIZE_TO_POINTER(base / CHUNK_BYTES))) {
            base += CHUNK_BYTES - BLOCK_BYTES;
            continue;
        }
        Block *block = shadow_block(base);
        if (block->marks[false] != NULL || block->marks[true] != NULL || block->records != NULL)
            visit(block, bits_of_range(base, start, end));
    }
}

void shadow_erase(Block *block, Bits bits)
{
    for (size_t i = 0; i < G_N_ELEMENTS(block->marks); i++) {
        Marks *marks = block->marks[i];
        if (marks != NULL) {
            marks->read = bits_without(marks->read, bits);
            marks->written = bits_without(marks->written, bits);
        }
    }
}

const GPtrArray *shadow_marks(void)
{
    return shadow.used;
}

void shadow_clear(void)
{
    for (guint i = shadow.used->len; i-- > 0;) {
        Marks *marks = shadow.used->pdata[i];
        shadow_slot(marks->block->base)->base = 0;
        marks->block->marks[marks->is_atomic] = NULL;
        codes_clear(&marks->read_by);
        codes_clear(&marks->written_by);
        marks->read = marks->written = (Bits){{0}};
        g_ptr_array_add(shadow.spare, marks);
    }
    shadow.used->len = 0;
}

ShortCode marks_some_code(const Marks *marks)
{
    const bool writes = bits_any(marks->written);
    const unsigned byte = bits_next(writes ? &marks->written : &marks->read, 0, true);
    return byte < BLOCK_BYTES ? code_at(writes ? &marks->written_by : &marks->read_by, byte) : 0;
}
