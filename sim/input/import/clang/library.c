/* Calls of functions that the file doesn't define. */
#include "sim/input/import/clang/reader.h"

#include <math.h>
#include <string.h>

static const CTerm *result_of(const Reader *reader, const char *name, ElementType type)
{
    return term_worded(reader->draft, TERM_UNKNOWN, type, draft_text(reader->draft, "%s()", name));
}

static CallResult unknown(Reader *reader, CXCursor call, const char *name)
{
    ElementType type = TYPE_INT32;
    if (!type_as_element(cursor_type(call), &type))
        return (CallResult){.pointer = {.text = "?"}};
    return (CallResult){.value = result_of(reader, name, type)};
}

static CallResult read_opening(Reader *reader, CXCursor call, const char *name)
{
    draft_note(reader->draft, "fopen() is taken to succeed");
    return unknown(reader, call, name);
}

static CallResult read_clock(Reader *reader, CXCursor call, const char *name)
{
    for (unsigned i = 0; i < (unsigned)clang_Cursor_getNumArguments(call); i++) {
        const CXCursor argument = clang_Cursor_getArgument(call, i);
        const Place place = type_is_pointer(cursor_type(argument)) ? read_pointer(reader, argument) : (Place){0};
        if (place.symbol != NULL)
            reader_assign(reader, place_element(reader, place), result_of(reader, name, place.symbol->type));
    }
    return unknown(reader, call, name);
}

static void free_among_threads(Reader *reader, Place freed)
{
    if (freed.symbol == NULL || symbol_is_local_to(freed.symbol, node_construct(reader->outer)))
        return;
    if (freed.count < 2 || !freed.symbol->has_separate_rows)
        draft_refuse(reader->draft, "'%s' is freed while other threads may be using it", freed.symbol->name);
    freed.count--;
    zero_replaced_row(reader, freed);
}

static CallResult read_without_effect(Reader *reader, CXCursor call, const char *name)
{
    if (g_str_has_prefix(name, "omp_") || strstr(name, "sleep") != NULL)
        reader_leave_out(reader, draft_text(reader->draft, "%s()", name));
    if (node_construct(reader->outer) != NULL && strcmp(name, "free") == 0 && clang_Cursor_getNumArguments(call) == 1)
        free_among_threads(reader, read_pointer(reader, clang_Cursor_getArgument(call, 0)));
    /* What is freed may be a pointer that is no longer known. */
    for (unsigned i = 0; i < (unsigned)clang_Cursor_getNumArguments(call); i++)
        if (!type_is_pointer(cursor_type(clang_Cursor_getArgument(call, i))))
            read_effects(reader, clang_Cursor_getArgument(call, i));
    return unknown(reader, call, name);
}

static CallResult read_failed_assertion(Reader *reader, G_GNUC_UNUSED CXCursor call, G_GNUC_UNUSED const char *name)
{
    reader_leave_out(reader, "assert()");
    return (CallResult){0};
}

static CallResult read_exit(Reader *reader, G_GNUC_UNUSED CXCursor call, G_GNUC_UNUSED const char *name)
{
    if (node_construct(reader->outer) != NULL)
        draft_refuse(reader->draft, "the program may end here, inside an OpenMP construct");
    reader_add(reader, NODE_JUMP)->label = reader->draft->body;
    return (CallResult){0};
}

static CallResult read_limit(Reader *reader, CXCursor call, const char *name)
{
    const ElementType type = type_element(reader->draft, cursor_type(call));
    const double value = strstr(name, "nan") != NULL ? NAN : INFINITY;
    return (CallResult){.value = term_number(reader->draft, type, element_convert(type, TYPE_DOUBLE, &value))};
}

static CallResult read_class(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    const CTerm *x = read_value(reader, clang_Cursor_getArgument(call, 0));
    const CTerm *infinity = term_number(draft, x->type, element_convert(x->type, TYPE_DOUBLE, &(double){INFINITY}));
    if (strstr(name, "nan") != NULL)
        return (CallResult){.value = term_operation(draft, OP_NE, TYPE_INT32, x, x)};
    const CTerm *is_positive = term_operation(draft, OP_EQ, TYPE_INT32, x, infinity);
    const CTerm *is_negative =
        term_operation(draft, OP_EQ, TYPE_INT32, term_operation(draft, OP_NEG, x->type, x, NULL), infinity);
    return (CallResult){.value = strstr(name, "inf") != NULL
                                     ? term_operation(draft, OP_SUB, TYPE_INT32, is_positive, is_negative)
                                     : term_operation(draft, OP_LT, TYPE_INT32,
                                                      term_operation(draft, OP_ABS, x->type, x, NULL), infinity)};
}

static CallResult read_hint(Reader *reader, CXCursor call, G_GNUC_UNUSED const char *name)
{
    const CXCursor argument = clang_Cursor_getArgument(call, 0);
    return type_is_pointer(cursor_type(argument)) ? (CallResult){.pointer = read_pointer(reader, argument)}
                                                  : (CallResult){.value = read_value(reader, argument)};
}

static CallResult read_option(Reader *reader, CXCursor call, const char *name)
{
    if (!term_is(read_value(reader, clang_Cursor_getArgument(call, 0)), 1))
        draft_refuse(reader->draft, "%s() can only be translated on the program's own arguments", name);
    return (CallResult){.value = term_integer(reader->draft, TYPE_INT32, -1)};
}

/* The text may go on to name a file, or be printed. */
static CallResult read_formatting(Reader *reader, CXCursor call, const char *name)
{
    const Place text = read_pointer(reader, clang_Cursor_getArgument(call, 0));
    if (text.symbol == NULL)
        draft_refuse(reader->draft, "the memory that this %s() works on is not a known array", name);
    reader_assign(reader, place_element(reader, text), result_of(reader, name, text.symbol->type));
    return read_output(reader, call, name);
}

static CallResult refuse_argument(Reader *reader, G_GNUC_UNUSED CXCursor call, const char *name)
{
    draft_refuse(
        reader->draft,
        "this %s() reads input that has no default; write 'n = argc > 1 ? atoi(argv[1]) : 100', or use --function",
        name);
}

static CallResult refuse_threads(Reader *reader, G_GNUC_UNUSED CXCursor call, const char *name)
{
    draft_refuse(reader->draft, "%s() can't be translated: a scenario has no thread numbers and no locks", name);
}

static const struct {
    const char *pattern;
    int arguments; /* at least */
    CallResult (*read)(Reader *reader, CXCursor call, const char *name);
} known[] = {
    {"malloc|alloca|_mm_malloc", 1, read_allocation},
    {"calloc|aligned_alloc|memalign|polybench_alloc_data", 2, read_allocation},
    {"posix_memalign", 3, read_allocation},
    {"memset|memcpy", 3, read_memory_copy},
    {"printf|puts|putchar|perror", 1, read_output},
    {"fprintf|fputs|f?putc|fwrite", 2, read_output},
    {"free|_mm_free|fflush|fclose|remove|setv?buf|u?sleep|omp_set_(num_threads|dynamic|nested)|polybench_timer_(start|"
     "stop|print)",
     0, read_without_effect},
    {"omp_get_wtime|omp_get_wtick|clock|(diff|local|gm|c|asc|strf)?time|gettimeofday|clock_gettime", 0, read_clock},
    {"omp_get_(max_threads|num_threads|num_procs)", 0, unknown},
    {"fopen", 0, read_opening},
    {"omp_.*", 0, refuse_threads},
    {"srand(om)?", 1, read_seed},
    {"rand(om)?", 0, read_random},
    {"__assert_fail", 0, read_failed_assertion},
    {"_?exit|abort", 0, read_exit},
    {"(inf|huge_val|nan)[fl]?", 0, read_limit},
    {"isnan|isinf(_sign)?|isfinite", 1, read_class},
    {"expect|assume_aligned", 1, read_hint},
    {"getopt(_long(_only)?)?", 3, read_option},
    {"sn?printf", 2, read_formatting},
    {"ato(i|l|ll|f)|strto(u?ll?|d|f)|[sf]?scanf|getenv", 0, refuse_argument},
};

/* sqrtf is sqrt, fabs and labs are abs: the types tell them apart. */
static Operator math_function(Draft *draft, const char *name)
{
    const bool has_prefix = g_regex_match_simple("^(f(abs|min|max)[fl]?|ll?abs)$", name, 0, 0);
    const char *stem = has_prefix ? name + strspn(name, "fl") : name;
    const Operator plain = operator_find(FORM_FUNCTION, stem);
    const Operator op = plain != OP_NONE || !g_regex_match_simple("[fl]$", stem, 0, 0)
                            ? plain
                            : operator_find(FORM_FUNCTION, draft_text(draft, "%.*s", (int)strlen(stem) - 1, stem));
    const bool is_own = op == OP_MOD || op == OP_COMPLEX || op == OP_REAL || op == OP_IMAG ||
                        ((op == OP_MIN || op == OP_MAX) && !has_prefix);
    return is_own || g_regex_match_simple("[A-Z]", name, 0, 0) ? OP_NONE : op;
}

CallResult read_library_call(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    const int count = clang_Cursor_getNumArguments(call);
    name += g_str_has_prefix(name, "__builtin_") ? strlen("__builtin_") : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (count >= known[i].arguments &&
            g_regex_match_simple(draft_text(draft, "^(%s)$", known[i].pattern), name, 0, 0))
            return known[i].read(reader, call, name);
    const Operator op = math_function(draft, name);
    if (op == OP_NONE || count != operator_info(op)->arity)
        draft_refuse(draft, "%s() is not defined in the files given, and a scenario has nothing like it", name);
    const ElementType type = type_element(draft, cursor_type(call));
    const CTerm *first = term_converted(draft, read_value(reader, clang_Cursor_getArgument(call, 0)), type);
    const CTerm *second =
        count > 1 ? term_converted(draft, read_value(reader, clang_Cursor_getArgument(call, 1)), type) : NULL;
    return (CallResult){.value = term_operation(draft, op, type, first, second)};
}
