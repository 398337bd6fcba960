#include "model/element/number_file.h"

#include <inttypes.h>

static bool next_number(TextScan *scan)
{
    return scan_line(scan) && scan_word(scan);
}

static bool read_element(TextScan *scan, ElementType type, Scalar *value, TextFlaw *flaw)
{
    const ElementInfo *info = element_info(type);
    if (!scan_value(scan, type, value)) {
        g_autofree char *whole = g_strdup_printf("a whole number of type %s", info->name);
        return scan_fail_expecting(scan, flaw, element_is_integer(type) ? whole : "a number");
    }
    if (info->family != FAMILY_COMPLEX)
        return true;
    Scalar imaginary;
    if (!scan_word(scan))
        return scan_fail(scan, flaw, "a complex value needs its imaginary part on the same line");
    if (!scan_value(scan, TYPE_DOUBLE, &imaginary))
        return scan_fail_expecting(scan, flaw, "a number");
    const double complex both = __builtin_complex((double)creall(element_to_complex(type, value)), imaginary.real64);
    *value = element_convert(type, TYPE_CDOUBLE, &both);
    return true;
}

bool number_file_decode(const char *text, size_t size, ElementType type, const Layout *layout, void *values,
                        TextFlaw *flaw)
{
    TextScan scan;
    if (!scan_start(&scan, text, size, flaw))
        return false;
    const Layout by_rows = {.bounds = layout->bounds};
    const int64_t count = box_volume(&layout->bounds);
    for (int64_t i = 0; i < count; i++) {
        Scalar value;
        if (!next_number(&scan))
            return scan_fail(&scan, flaw, "the file ends after %" PRId64 " values, but the array has %" PRId64, i,
                             count);
        if (!read_element(&scan, type, &value, flaw))
            return false;
        const Point element = layout_point(&by_rows, i);
        if (values != NULL)
            memcpy((char *)values + (size_t)layout_offset(layout, &element) * layout->element_size, &value,
                   layout->element_size);
    }
    return !next_number(&scan) || scan_fail(&scan, flaw, "the file has more values than the array's %" PRId64, count);
}

int64_t number_file_line(const char *text, size_t size, int64_t position)
{
    TextScan scan;
    TextFlaw flaw = {0};
    scan_start(&scan, text, size, &flaw);
    g_free(flaw.cause);
    while (next_number(&scan) && position > 0)
        position--;
    return scan.line;
}
