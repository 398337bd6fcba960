/* printf and its kin. */
#include "sim/input/import/clang/reader.h"

#include <string.h>

static void add_text(const Reader *reader, GPtrArray *items, const char *text, size_t length)
{
    char *words = g_strstrip(g_strdelimit(draft_own(reader->draft, g_strndup(text, length)), "\n\t", ' '));
    if (*words != '\0')
        g_ptr_array_add(items, (gpointer)term_worded(reader->draft, TERM_TEXT, TYPE_INT32, words));
}

/* As in "%hhd". */
typedef struct {
    size_t size; /* that the length modifier gives an integer */
    char letter;
} Conversion;

/* `flags` is what stands between the '%' and the letter. */
static Conversion conversion_of(const char *flags, size_t length)
{
    g_autofree char *own = g_strndup(flags, length);
    const char letter = flags[length];
    const size_t size = g_str_has_suffix(own, "hh")      ? sizeof(char)
                        : g_str_has_suffix(own, "h")     ? sizeof(short)
                        : strpbrk(own, "lLqjzt") != NULL ? sizeof(long)
                        : letter == 'c'                  ? sizeof(char)
                                                         : sizeof(int);
    return (Conversion){.size = size, .letter = letter};
}

static ElementType integer_type(Conversion conversion)
{
    const bool is_signed = conversion.letter == 'd' || conversion.letter == 'i';
    ElementType type = 0;
    while (!element_is_integer(type) || element_info(type)->size != conversion.size ||
           type_is_unsigned(type) == is_signed)
        type++;
    return type;
}

static bool is_one_of(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter) != NULL;
}

/* The number that the conversion makes of the argument's bits. */
static const CTerm *as_printed(const Reader *reader, const CTerm *value, Conversion conversion)
{
    Draft *draft = reader->draft;
    const bool is_integer = element_is_integer(value->type), wants_integer = is_one_of(conversion.letter, "diouxXc");
    if (is_integer ? is_one_of(conversion.letter, "aAeEfFgG") : wants_integer) {
        draft_note(draft, draft_text(draft, "%%%c is given %s, so what it prints is undefined", conversion.letter,
                                     is_integer ? "an integer" : "a real"));
        if (node_construct(reader->outer) != NULL)
            g_ptr_array_add(reader->block, node_bare_read(draft, reader->outer, value));
        return term_worded(draft, TERM_TEXT, TYPE_INT32, "?");
    }
    if (value->is_implicit && term_is_widening(value))
        value = value->operand[0];
    if (!wants_integer || type_holds(integer_type(conversion), value->type))
        return value;
    return term_converted(draft, value, integer_type(conversion));
}

static void add_argument(Reader *reader, GPtrArray *items, CXCursor argument, Conversion conversion)
{
    if (!type_is_pointer(cursor_type(argument))) {
        g_ptr_array_add(items, (gpointer)as_printed(reader, read_value(reader, argument), conversion));
        return;
    }
    const Place pointer = read_pointer(reader, argument);
    const char *text = pointer.text;
    if (pointer.symbol != NULL && node_construct(reader->outer) != NULL)
        draft_refuse(reader->draft, "printing all of '%s' can't be translated inside an OpenMP construct",
                     pointer.symbol->name);
    add_text(reader, items, text != NULL ? text : "?", text != NULL ? strlen(text) : 1);
}

/* The format's words, with the values between them. Widths and precisions are dropped. */
static GPtrArray *read_items(Reader *reader, CXCursor call, unsigned next, bool has_format)
{
    GPtrArray *items = draft_list(reader->draft);
    const unsigned count = (unsigned)clang_Cursor_getNumArguments(call);
    const char *format = has_format ? read_pointer(reader, clang_Cursor_getArgument(call, next++)).text : NULL;
    while (format != NULL && *format != '\0') {
        const size_t words = strcspn(format, "%");
        const bool is_percent = g_str_has_prefix(format + words, "%%");
        add_text(reader, items, format, words + is_percent);
        format += words;
        if (*format == '\0')
            break;
        const size_t flags = strspn(format + 1, "-+ #'0123456789.*hlLqjzt");
        const Conversion conversion = conversion_of(format + 1, flags);
        for (const char *end = format + 1 + flags; format < end; format++)
            if (*format == '*' && next < count)
                read_effects(reader, clang_Cursor_getArgument(call, next++));
        if (*format == 'n' || *format == '$')
            draft_refuse(reader->draft, "%s can't be translated", *format == 'n' ? "%n" : "a numbered argument");
        if (!is_one_of(*format, "%m") && next < count)
            add_argument(reader, items, clang_Cursor_getArgument(call, next++), conversion);
        format += *format != '\0';
    }
    for (; next < count; next++)
        add_argument(reader, items, clang_Cursor_getArgument(call, next), (Conversion){.letter = 's'});
    return items;
}

static bool is_variable(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->kind == TERM_UNKNOWN || (term->symbol != NULL && term->symbol->kind == SYMBOL_VARIABLE);
}

CallResult read_output(Reader *reader, CXCursor call, const char *name)
{
    Draft *draft = reader->draft;
    const bool has_stream = strcmp(name, "fprintf") == 0;
    const char *stream = has_stream ? read_pointer(reader, clang_Cursor_getArgument(call, 0)).text : "stdout";
    const unsigned format = strcmp(name, "snprintf") == 0 ? 2 : has_stream || strcmp(name, "sprintf") == 0;
    const GPtrArray *items = read_items(reader, call, format, strstr(name, "printf") != NULL);
    const Node *construct = node_construct(reader->outer);
    const bool is_threaded = construct != NULL && construct->kind != NODE_MASTER;
    const bool is_shown = !is_threaded && g_regex_match_simple("^(f?printf|puts)$", name, 0, 0) && stream != NULL &&
                          g_str_has_prefix(stream, "std");
    if (is_shown && items->len > 0)
        reader_add(reader, NODE_PRINT)->items = (GPtrArray *)items;
    if (!is_shown)
        reader_leave_out(reader, draft_text(draft, "%s()", name));
    /* What it reads can still race. */
    for (guint i = 0; !is_shown && construct != NULL && i < items->len; i++) {
        const CTerm *item = items->pdata[i];
        if (term_find(item, is_variable, NULL) != NULL)
            g_ptr_array_add(reader->block, node_bare_read(draft, reader->outer, item));
    }
    return (CallResult){.value =
                            term_worded(draft, TERM_UNKNOWN, TYPE_INT32, draft_text(draft, "what %s() returns", name))};
}
