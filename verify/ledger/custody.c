#include "verify/ledger/custody.h"

#include "model/support/digest.h"

static gpointer identity_of(const MessageEvent *message, guint i)
{
    const Piece *piece = &message->pieces[i];
    const int64_t head[] = {piece->array, piece->role, message->passages[i].origin};
    return GSIZE_TO_POINTER(
        digest_bytes(digest_bytes(0, head, sizeof head), piece->box.range, (size_t)piece->box.dims * sizeof(Range)));
}

void custody_take(GHashTable **held, const MessageEvent *received)
{
    for (guint i = 0; received->passages != NULL && i < received->count; i++) {
        if (*held == NULL)
            *held = g_hash_table_new(NULL, NULL);
        g_hash_table_add(*held, identity_of(received, i));
    }
}

guint custody_find_breach(GHashTable *held, const MessageEvent *sent, int rank)
{
    for (guint i = 0; sent->passages != NULL && i < sent->count; i++)
        if (sent->passages[i].origin != rank && (held == NULL || !g_hash_table_contains(held, identity_of(sent, i))))
            return i;
    return sent->count;
}
