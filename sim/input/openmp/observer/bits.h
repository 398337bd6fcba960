/* Memory is watched in aligned blocks. Bits has one bit for each byte of a block. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_BYTES = 512, BLOCK_WORDS = BLOCK_BYTES / 64 };

typedef union {
    uint64_t word[BLOCK_WORDS];
    uint8_t cell[BLOCK_BYTES / 8];
} Bits;

static inline Bits bits_and(Bits a, Bits b)
{
    for (int i = 0; i < BLOCK_WORDS; i++)
        a.word[i] &= b.word[i];
    return a;
}

static inline Bits bits_or(Bits a, Bits b)
{
    for (int i = 0; i < BLOCK_WORDS; i++)
        a.word[i] |= b.word[i];
    return a;
}

static inline Bits bits_without(Bits a, Bits b)
{
    for (int i = 0; i < BLOCK_WORDS; i++)
        a.word[i] &= ~b.word[i];
    return a;
}

static inline bool bits_any(Bits bits)
{
    uint64_t any = 0;
    for (int i = 0; i < BLOCK_WORDS; i++)
        any |= bits.word[i];
    return any != 0;
}

static inline bool bits_have(const Bits *bits, unsigned byte)
{
    return bits->word[byte / 64] >> byte % 64 & 1;
}

/* The first byte from `from` on whose bit is `value`; BLOCK_BYTES if there is none. */
static inline unsigned bits_next(const Bits *bits, unsigned from, bool value)
{
    for (unsigned i = from / 64; i < BLOCK_WORDS; i++) {
        const uint64_t word = (value ? bits->word[i] : ~bits->word[i]) & UINT64_MAX << (i == from / 64 ? from % 64 : 0);
        if (word != 0)
            return i * 64 + (unsigned)__builtin_ctzll(word);
    }
    return BLOCK_BYTES;
}

/* The part of the addresses start..end-1 that lies in the block at `base`. */
static inline Bits bits_of_range(uintptr_t base, uintptr_t start, uintptr_t end)
{
    Bits bits;
    for (unsigned i = 0; i < BLOCK_WORDS; i++) {
        const uintptr_t first = base + (uintptr_t)i * 64;
        const uint64_t from = start <= first ? UINT64_MAX : start < first + 64 ? UINT64_MAX << (start - first) : 0;
        const uint64_t past = end <= first ? UINT64_MAX : end < first + 64 ? UINT64_MAX << (end - first) : 0;
        bits.word[i] = from & ~past;
    }
    return bits;
}

static inline uintptr_t block_base(uintptr_t address)
{
    return address & ~(uintptr_t)(BLOCK_BYTES - 1);
}
