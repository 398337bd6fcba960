#include "verify/ledger/entry.h"

static void note_clear(gpointer data)
{
    Note *note = data;
    set_unref(note->set);
    g_clear_pointer(&note->changes, g_array_unref);
    g_clear_pointer(&note->boxes, g_array_unref);
    g_free(note->values);
}

void entry_free(gpointer data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->notes, g_array_unref);
    g_clear_pointer(&entry->trace, trace_free);
    g_clear_pointer(&entry->tiles, tile_log_free);
    g_clear_pointer(&entry->printed, g_ptr_array_unref);
    g_clear_pointer(&entry->ran, g_array_unref);
    g_clear_pointer(&entry->uses, g_array_unref);
    if (entry->portion.shares != NULL)
        g_rc_box_release((Share *)entry->portion.shares);
    g_free((Share *)entry->redundant.shares);
    g_clear_pointer(&entry->redundant_trace, trace_free);
    g_free(entry->fault);
    g_free(entry);
}

Note *entry_append_note(Entry *entry, Note note)
{
    if (entry->notes == NULL) {
        entry->notes = g_array_sized_new(FALSE, FALSE, sizeof(Note), note.kind == EVENT_SEND ? 4 : 1);
        g_array_set_clear_func(entry->notes, note_clear);
    }
    g_array_append_val(entry->notes, note);
    return &g_array_index(entry->notes, Note, entry->notes->len - 1);
}

guint entry_buffer_of(const Entry *entry, const Expr *reference)
{
    for (guint i = 0; entry->uses != NULL && i < entry->uses->len; i++)
        if (g_array_index(entry->uses, BufferUse, i).reference == reference)
            return g_array_index(entry->uses, BufferUse, i).buffer;
    return BUFFER_ARRAY;
}

ElementSet *entry_noted_set(const Entry *entry, EventKind kind, const ListedArray *array)
{
    ElementSet *set = NULL;
    for (guint i = 0; i < entry_note_count(entry); i++)
        if (entry_note(entry, i)->kind == kind && entry_note(entry, i)->array == array)
            set_grow(&set, entry_note(entry, i)->set);
    return set;
}
