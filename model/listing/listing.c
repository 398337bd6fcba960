#include "model/listing/listing.h"

Listing *listing_new(Source *source, int ranks)
{
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){.source = source,
                         .ranks = ranks,
                         .sites = g_ptr_array_new_with_free_func(g_free),
                         .arrays = g_ptr_array_new_with_free_func(g_free),
                         .names = g_string_chunk_new(256)};
    return listing;
}

Listing *listing_new_compiled(const char *program, int ranks)
{
    Listing *listing = listing_new(source_new(program, ""), ranks);
    listing->is_compiled = true;
    source_quote(listing->source, program, 0, listing->source->name);
    return listing;
}

void listing_free(Listing *listing)
{
    if (listing->is_compiled)
        source_free(listing->source);
    g_ptr_array_unref(listing->sites);
    g_ptr_array_unref(listing->arrays);
    g_string_chunk_free(listing->names);
    g_free(listing);
}

const Site *listing_add_site(Listing *listing, Site site)
{
    site.id = listing->sites->len;
    g_ptr_array_add(listing->sites, g_memdup2(&site, sizeof site));
    return listing_site(listing, site.id);
}

const ListedArray *listing_add_array(Listing *listing, ListedArray array)
{
    array.id = listing->arrays->len;
    array.name = g_string_chunk_insert(listing->names, array.name != NULL ? array.name : "");
    g_ptr_array_add(listing->arrays, g_memdup2(&array, sizeof array));
    return listing_array(listing, array.id);
}

const Site *listing_add_line(Listing *listing, const char *file, int line, const char *text)
{
    const Span span = source_quote(listing->source, file, line, text);
    return listing_add_site(listing, (Site){.span = span, .statement = span, .end = span.end});
}
