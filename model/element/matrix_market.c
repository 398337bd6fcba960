#include "model/element/matrix_market.h"

#include <inttypes.h>

enum { MAX_SIDE = 100 * 1000 * 1000, MAX_ENTRIES = 100 * 1000 * 1000 };

typedef enum { FIELD_REAL, FIELD_INTEGER, FIELD_COMPLEX, FIELD_PATTERN, FIELD_DOUBLE } MatrixField;
typedef enum { MATRIX_GENERAL, MATRIX_SYMMETRIC, MATRIX_SKEW, MATRIX_HERMITIAN } Symmetry;

typedef struct {
    int32_t row, column;
    double complex value;
    int64_t line;
    bool is_mirrored;
} MatrixEntry;

typedef struct {
    TextScan scan;
    TextFlaw *flaw;
    MatrixField field;
    Symmetry symmetry;
    int32_t rows, columns, listed;
    GArray *entries;
} MatrixReader;

/* Its position among the NULL-terminated `choices`; -1 after failing. */
static int read_choice(MatrixReader *reader, const char *const *choices, const char *expected)
{
    if (!scan_word(&reader->scan)) {
        scan_fail(&reader->scan, reader->flaw, "the header ends where %s should be", expected);
        return -1;
    }
    for (int i = 0; choices[i] != NULL; i++)
        if (g_ascii_strcasecmp(reader->scan.word, choices[i]) == 0)
            return i;
    scan_fail_expecting(&reader->scan, reader->flaw, expected);
    return -1;
}

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool end_line(MatrixReader *reader)
{
    return !scan_word(&reader->scan) || scan_fail_expecting(&reader->scan, reader->flaw, "the end of the line");
}

static bool read_header(MatrixReader *reader)
{
    TextScan *scan = &reader->scan;
    const char *first = scan->at;
    while (scan->at < scan->end && (*scan->at == '%' || *scan->at == ' '))
        scan->at++;
    if (scan->at == first || !scan_word(scan) || g_ascii_strcasecmp(scan->word, "MatrixMarket") != 0)
        return scan_fail(
            scan, reader->flaw,
            "the header is missing: a Matrix Market file starts with '%%%%MatrixMarket matrix coordinate'");
    if (read_choice(reader, CHOICES("matrix"), "'matrix'") < 0 ||
        read_choice(reader, CHOICES("coordinate"), "'coordinate', the format of sparse matrices") < 0)
        return false;
    const int field = read_choice(reader, CHOICES("real", "integer", "complex", "pattern", "double"),
                                  "'real', 'integer', 'complex' or 'pattern'");
    const int symmetry = field < 0 ? -1
                                   : read_choice(reader, CHOICES("general", "symmetric", "skew-symmetric", "hermitian"),
                                                 "'general', 'symmetric', 'skew-symmetric' or 'hermitian'");
    if (symmetry < 0)
        return false;
    reader->field = (MatrixField)field;
    reader->symmetry = (Symmetry)symmetry;
    return end_line(reader);
}

static bool read_number(MatrixReader *reader, const char *what, ElementType type, Scalar *value)
{
    if (!scan_word(&reader->scan))
        return scan_fail(&reader->scan, reader->flaw, "the line ends where %s should be", what);
    return scan_value(&reader->scan, type, value) || scan_fail_expecting(&reader->scan, reader->flaw, what);
}

static bool read_count(MatrixReader *reader, const char *what, int32_t most, int32_t *count)
{
    Scalar value = {.int64 = 0};
    if (!read_number(reader, what, TYPE_INT64, &value))
        return false;
    *count = (int32_t)value.int64;
    return (value.int64 >= 1 && value.int64 <= most) ||
           scan_fail(&reader->scan, reader->flaw, "%s is %" PRId64 ", but must be from 1 to %d", what, value.int64,
                     most);
}

static bool read_sizes(MatrixReader *reader)
{
    if (!scan_line(&reader->scan))
        return scan_fail(&reader->scan, reader->flaw, "the file ends before the line of sizes");
    return read_count(reader, "the number of rows", MAX_SIDE, &reader->rows) &&
           read_count(reader, "the number of columns", MAX_SIDE, &reader->columns) &&
           read_count(reader, "the number of entries", MAX_ENTRIES, &reader->listed) && end_line(reader) &&
           (reader->symmetry == MATRIX_GENERAL || reader->rows == reader->columns ||
            scan_fail(&reader->scan, reader->flaw, "a matrix with a symmetry must be square, but this is %d by %d",
                      reader->rows, reader->columns));
}

static bool read_value(MatrixReader *reader, double complex *value)
{
    Scalar real = {.real64 = 1};
    Scalar imaginary = {.real64 = 0};
    bool is_read = true;
    switch (reader->field) {
    case FIELD_PATTERN:
        break;
    case FIELD_INTEGER:
        is_read = read_number(reader, "the entry's whole value", TYPE_INT64, &real);
        real.real64 = (double)real.int64;
        break;
    case FIELD_REAL:
    case FIELD_DOUBLE:
        is_read = read_number(reader, "the entry's value", TYPE_DOUBLE, &real);
        break;
    case FIELD_COMPLEX:
        is_read = read_number(reader, "the entry's real part", TYPE_DOUBLE, &real) &&
                  read_number(reader, "the entry's imaginary part", TYPE_DOUBLE, &imaginary);
        break;
    }
    *value = __builtin_complex(real.real64, imaginary.real64);
    return is_read;
}

static double complex mirror_of(Symmetry symmetry, double complex value)
{
    switch (symmetry) {
    case MATRIX_SKEW:
        return -value;
    case MATRIX_HERMITIAN:
        return conj(value);
    case MATRIX_GENERAL:
    case MATRIX_SYMMETRIC:
        break;
    }
    return value;
}

static bool read_entry(MatrixReader *reader)
{
    MatrixEntry entry = {.line = reader->scan.line};
    if (!read_count(reader, "the row index", reader->rows, &entry.row) ||
        !read_count(reader, "the column index", reader->columns, &entry.column) || !read_value(reader, &entry.value) ||
        !end_line(reader))
        return false;
    entry.row--;
    entry.column--;
    g_array_append_val(reader->entries, entry);
    const MatrixEntry mirrored = {.row = entry.column,
                                  .column = entry.row,
                                  .value = mirror_of(reader->symmetry, entry.value),
                                  .line = entry.line,
                                  .is_mirrored = true};
    if (reader->symmetry != MATRIX_GENERAL && entry.row != entry.column)
        g_array_append_val(reader->entries, mirrored);
    return true;
}

static bool read_entries(MatrixReader *reader)
{
    for (int32_t i = 0; i < reader->listed; i++) {
        if (!scan_line(&reader->scan))
            return scan_fail(&reader->scan, reader->flaw, "the file ends after %d of its %d entries", i,
                             reader->listed);
        if (!read_entry(reader))
            return false;
    }
    return !scan_line(&reader->scan) ||
           scan_fail(&reader->scan, reader->flaw, "the file has more than the %d entries that it announces",
                     reader->listed);
}

static gint compare_places(gconstpointer a, gconstpointer b)
{
    const MatrixEntry *left = a;
    const MatrixEntry *right = b;
    return left->row != right->row ? left->row - right->row : left->column - right->column;
}

/* The sort is stable, so repeats add up in the file's order. */
static bool join_repeats(MatrixReader *reader)
{
    g_array_sort(reader->entries, compare_places);
    MatrixEntry *entries = (MatrixEntry *)reader->entries->data;
    guint kept = 1;
    for (guint i = 1; i < reader->entries->len; i++) {
        MatrixEntry *last = &entries[kept - 1];
        if (compare_places(last, &entries[i]) != 0) {
            entries[kept++] = entries[i];
        } else if (last->is_mirrored != entries[i].is_mirrored) {
            reader->scan.line = entries[i].line;
            return scan_fail(&reader->scan, reader->flaw,
                             "this entry mirrors that on line %" PRId64
                             ", but a file with a symmetry lists only one of the two",
                             last->line);
        } else if (reader->field != FIELD_PATTERN) {
            last->value += entries[i].value;
        }
    }
    g_array_set_size(reader->entries, kept);
    return true;
}

static SparseMatrix compress(const MatrixReader *reader)
{
    const guint count = reader->entries->len;
    const ElementType type = reader->field == FIELD_COMPLEX ? TYPE_CDOUBLE : TYPE_DOUBLE;
    const size_t size = element_info(type)->size;
    const SparseMatrix matrix = {.rows = reader->rows,
                                 .columns = reader->columns,
                                 .count = (int32_t)count,
                                 .start = g_new0(int32_t, (size_t)reader->rows + 1),
                                 .column = g_new(int32_t, count),
                                 .type = type,
                                 .values = g_malloc_n(count, size)};
    for (guint i = 0; i < count; i++) {
        const MatrixEntry *entry = &g_array_index(reader->entries, MatrixEntry, i);
        matrix.start[entry->row + 1]++;
        matrix.column[i] = entry->column;
        memcpy((char *)matrix.values + i * size, &entry->value, size); /* the real part comes first */
    }
    for (int32_t row = 0; row < matrix.rows; row++)
        matrix.start[row + 1] += matrix.start[row];
    return matrix;
}

bool matrix_market_decode(const char *text, size_t size, SparseMatrix *matrix, TextFlaw *flaw)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(MatrixEntry));
    MatrixReader reader = {.flaw = flaw, .entries = entries};
    if (!scan_start(&reader.scan, text, size, flaw) || !read_header(&reader) || !read_sizes(&reader) ||
        !read_entries(&reader) || !join_repeats(&reader))
        return false;
    *matrix = compress(&reader);
    return true;
}
