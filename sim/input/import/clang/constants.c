/* Literals, the macros and enumerators that become parameters, and sizeof. */
#include "sim/input/import/clang/reader.h"
#include "sim/input/import/sizes.h"

#include <stdlib.h>
#include <string.h>

static const CTerm *parameter(const Reader *reader, const char *name, const CTerm *value)
{
    for (guint i = 0; i < reader->macros->len; i++) {
        const NameBinding *macro = reader->macros->pdata[i];
        if (strcmp(macro->name, name) == 0 && macro->constant->type == value->type &&
            term_equal(macro->constant->symbol->value, value))
            return macro->constant;
    }
    Symbol *symbol = symbol_new(reader->draft, name, value->type, NULL);
    symbol->kind = SYMBOL_PARAMETER;
    symbol->value = value;
    NameBinding *macro = DRAFT_NEW(reader->draft, NameBinding);
    *macro = (NameBinding){.name = name, .constant = term_variable(reader->draft, symbol)};
    g_ptr_array_add(reader->macros, macro);
    return macro->constant;
}

/* libclang would round it to a double. */
static long double read_extended(const Reader *reader, CXCursor literal)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(literal);
    CXToken *token = clang_getToken(unit, clang_getCursorLocation(literal));
    if (token == NULL)
        draft_refuse(reader->draft, "this long double constant can't be read");
    const CXString spelling = clang_getTokenSpelling(unit, *token);
    clang_disposeTokens(unit, token, 1);
    return strtold(string_taken(reader->draft, spelling), NULL);
}

static const CTerm *read_literal(const Reader *reader, CXCursor literal)
{
    const ElementType type = type_element(reader->draft, cursor_type(literal));
    int64_t integer = 0;
    if (element_is_integer(type) && cursor_integer(literal, &integer))
        return term_integer(reader->draft, type, integer);
    if (type == TYPE_LDOUBLE)
        return term_number(reader->draft, type, (Scalar){.extended = read_extended(reader, literal)});
    CXEvalResult result = clang_Cursor_Evaluate(literal);
    const double real = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return term_number(reader->draft, type, element_convert(type, TYPE_DOUBLE, &real));
}

const CTerm *read_constant(Reader *reader, CXCursor cursor)
{
    const CTerm *value = cursor.kind == CXCursor_ParenExpr
                             ? read_value(reader, cursor_last_child(reader->draft, cursor))
                             : read_literal(reader, cursor);
    /* A macro that is 0 is a switch or a padding, and no size. */
    const bool fits = value->type == TYPE_DOUBLE || (term_is_integer(value) && !term_is(value, 0) &&
                                                     (value->type != TYPE_UINT64 || value->number.int64 >= 0));
    const char *name = fits ? program_macro_of(reader->draft, reader->program, cursor) : NULL;
    return name != NULL ? parameter(reader, name, value) : value;
}

/* Its own, or that of the last one before it which has one, counted on. NULL if there is none. */
static const CTerm *enumerator_formula(Reader *reader, CXCursor declaration)
{
    Draft *draft = reader->draft;
    const Cursors all = cursor_children(draft, clang_getCursorSemanticParent(declaration));
    CXCursor formula = clang_getNullCursor();
    int distance = 0;
    for (int i = 0; i < all.count; i++) {
        const CXCursor own = cursor_last_child(draft, all.at[i]);
        distance = clang_isExpression(own.kind) ? 0 : distance + 1;
        formula = distance == 0 ? own : formula;
        if (clang_equalCursors(all.at[i], declaration))
            break;
    }
    if (clang_Cursor_isNull(formula))
        return NULL;
    const CTerm *value = read_value(reader, formula);
    return distance == 0 ? value : size_plus(draft, size_from(draft, value), distance);
}

const CTerm *read_enumerator(Reader *reader, CXCursor declaration)
{
    Draft *draft = reader->draft;
    const ElementType type = type_element(draft, cursor_type(declaration));
    const CTerm *value = term_integer(draft, type, clang_getEnumConstantDeclValue(declaration));
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)))
        return value;
    const NameBinding *known = binding_find(reader, declaration);
    if (known != NULL)
        return known->constant;
    const CTerm *formula = enumerator_formula(reader, declaration);
    value = formula != NULL ? term_converted(draft, formula, type) : value;
    return binding_new(reader, reader->globals, declaration)->constant =
               parameter(reader, cursor_name(draft, declaration), value);
}

/* The size of `part`, which is the innermost dimensions of what is declared, in terms of its parameters; or NULL. */
static const CTerm *size_of_declared(Reader *reader, CXCursor declaration, CXType part)
{
    const NameBinding *binding = binding_find(reader, declaration);
    Symbol *array = binding != NULL ? binding->place.symbol : NULL;
    if (array != NULL)
        array->is_measured = true;
    const CTerm *extents[BOX_MAX_DIMS];
    const int all = array != NULL ? array->dims : read_extents(reader, declaration, extents);
    int rank = 0;
    const CTerm *size = size_number(reader->draft, clang_Type_getSizeOf(type_innermost(part, &rank)));
    for (int d = all - rank; d < all; d++) {
        const CTerm *extent = d < 0 ? NULL : array != NULL ? array->extent[d] : extents[d];
        if (extent == NULL)
            return NULL;
        size = size_product(reader->draft, size, extent);
    }
    return size;
}

static const CTerm *size_of_array(Reader *reader, CXCursor operand)
{
    Draft *draft = reader->draft;
    const CXCursor bare = cursor_bare(draft, operand);
    const bool is_parameter =
        bare.kind == CXCursor_DeclRefExpr && clang_getCursorReferenced(bare).kind == CXCursor_ParmDecl;
    if (!type_is_array(cursor_type(bare)) || is_parameter || bare.kind == CXCursor_StringLiteral)
        return NULL;
    CXCursor root = bare;
    while (root.kind == CXCursor_ArraySubscriptExpr || cursor_is_unary(root, CXUnaryOperator_Deref))
        root = cursor_bare(draft, cursor_children(draft, root).at[0]);
    return root.kind == CXCursor_DeclRefExpr
               ? size_of_declared(reader, clang_getCursorReferenced(root), cursor_type(bare))
               : NULL;
}

static bool is_among(CXCursor cursor, Cursors others)
{
    for (int i = 0; i < others.count; i++)
        if (clang_equalLocations(clang_getCursorLocation(others.at[i]), clang_getCursorLocation(cursor)))
            return true;
    return false;
}

/* For sizeof(T[n][m]), libclang gives the sizes as operands, some of them twice. */
static const CTerm *times_sizes(Reader *reader, const CTerm *product, Cursors sizes)
{
    for (int i = 0; i < sizes.count; i++)
        if (!is_among(sizes.at[i], (Cursors){sizes.at, i}))
            product = size_product(reader->draft, product, size_from(reader->draft, read_value(reader, sizes.at[i])));
    return product;
}

/* With constant sizes, the element's is what is left of the total. */
static const CTerm *size_of_constant_type(Reader *reader, Cursors sizes, int64_t total)
{
    Draft *draft = reader->draft;
    for (int i = 0; i < sizes.count; i++)
        if (!cursor_integer(sizes.at[i], &(int64_t){0}))
            return NULL;
    const CTerm *count = times_sizes(reader, size_number(draft, 1), sizes);
    const int64_t elements = term_at_defaults(draft, count)->number.int64;
    return elements > 0 ? size_product(draft, size_number(draft, total / elements), count) : NULL;
}

const CTerm *read_sizeof(Reader *reader, CXCursor cursor)
{
    const Cursors operands = cursor_operands(reader->draft, cursor);
    const CXCursor named = clang_getCursorReferenced(cursor_last_child(reader->draft, cursor));
    const CTerm *size = named.kind == CXCursor_TypedefDecl && type_is_array(cursor_type(named))
                            ? size_of_declared(reader, named, cursor_type(named))
                        : operands.count == 1 ? size_of_array(reader, operands.at[0])
                                              : NULL;
    int64_t value = 0;
    const bool is_constant = cursor_integer(cursor, &value);
    if (size == NULL && is_constant && operands.count > 0 && value > (int64_t)sizeof(long double) &&
        clang_Type_getSizeOf(cursor_type(operands.at[0])) != value)
        size = size_of_constant_type(reader, operands, value);
    /* _Alignof has the same kind of cursor. */
    if (size != NULL && (!is_constant || term_is(term_at_defaults(reader->draft, size), value)))
        return term_converted(reader->draft, size, TYPE_UINT64);
    if (!is_constant)
        draft_refuse(reader->draft, "this sizeof can't be translated; multiply the sizes out");
    return term_integer(reader->draft, TYPE_UINT64, value);
}

/* libclang doesn't give the type in sizeof(T[n][m]), only its sizes. Its text has the rest. */
static const CTerm *size_of_array_type(Reader *reader, CXCursor cursor)
{
    static const struct {
        const char *pattern;
        size_t size;
    } elements[] = {{"double", sizeof(double)}, {"float", sizeof(float)}, {"int", sizeof(int)}, {"long", sizeof(long)}};
    Draft *draft = reader->draft;
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
    const char *name = count > 3 ? string_taken(draft, clang_getTokenSpelling(unit, tokens[2])) : "";
    const bool is_array = count > 3 && *string_taken(draft, clang_getTokenSpelling(unit, tokens[3])) == '[';
    clang_disposeTokens(unit, tokens, count);
    const CTerm *size = NULL;
    for (size_t i = 0; is_array && i < G_N_ELEMENTS(elements); i++)
        size = strcmp(name, elements[i].pattern) == 0 ? size_number(draft, (int64_t)elements[i].size) : size;
    return size != NULL ? times_sizes(reader, size, cursor_operands(draft, cursor)) : NULL;
}

const CTerm *read_bytes(Reader *reader, CXCursor cursor)
{
    const CXCursor bare = cursor_bare(reader->draft, cursor);
    if (cursor_is_binary(bare, CXBinaryOperator_Mul) && clang_Type_getSizeOf(cursor_type(bare)) == sizeof(size_t)) {
        const Cursors factors = cursor_operands(reader->draft, bare);
        const CTerm *left = read_bytes(reader, factors.at[0]);
        return size_product(reader->draft, left, read_bytes(reader, factors.at[1]));
    }
    const CTerm *size = bare.kind == CXCursor_UnaryExpr ? size_of_array_type(reader, bare) : NULL;
    return size != NULL ? size : size_from(reader->draft, read_value(reader, cursor));
}
