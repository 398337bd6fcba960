/* A quick 64-bit digest, by words. GLib's hashes have 32 bits, and collide on lists of small integers. */
#pragma once

#include "regions/box.h"

#include <stdint.h>
#include <string.h>

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        digest = (digest + 1 + word) * UINT64_C(0x9e3779b97f4a7c15);
        digest ^= digest >> 29;
    }
    return digest;
}

static inline uint64_t digest_portion(uint64_t digest, Portion portion)
{
    digest = digest_bytes(digest, &portion.count, sizeof portion.count);
    for (unsigned i = 0; i < portion.count; i++)
        digest = digest_bytes(digest, portion.shares[i].slice, (size_t)portion.shares[i].dims * sizeof(Slice));
    return digest;
}
