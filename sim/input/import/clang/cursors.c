#include "sim/input/import/clang/cursors.h"

#include <string.h>

const char *string_taken(Draft *draft, CXString string)
{
    char *text = g_strdup(clang_getCString(string));
    clang_disposeString(string);
    return text != NULL ? draft_own(draft, text) : "";
}

const char *cursor_name(Draft *draft, CXCursor cursor)
{
    return string_taken(draft, clang_getCursorSpelling(cursor));
}

Origin location_origin(Draft *draft, CXSourceLocation location)
{
    CXFile file = NULL;
    unsigned line = 0, column = 0;
    clang_getExpansionLocation(location, &file, &line, &column, NULL);
    if (file == NULL)
        return draft->at;
    const char *name = draft_own(draft, g_filename_display_name(string_taken(draft, clang_getFileName(file))));
    return (Origin){g_intern_string(name), (int)line, (int)column};
}

static enum CXChildVisitResult collect(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData list)
{
    g_array_append_val((GArray *)list, child);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult collect_expressions(CXCursor child, CXCursor parent, CXClientData list)
{
    return clang_isExpression(child.kind) ? collect(child, parent, list) : CXChildVisit_Continue;
}

static Cursors collected(Draft *draft, CXCursor cursor, CXCursorVisitor visit)
{
    GArray *list = g_array_new(TRUE, FALSE, sizeof(CXCursor));
    clang_visitChildren(cursor, visit, list);
    const int count = (int)list->len;
    return (Cursors){draft_own(draft, g_array_free(list, FALSE)), count};
}

Cursors cursor_children(Draft *draft, CXCursor cursor)
{
    return collected(draft, cursor, collect);
}

Cursors cursor_operands(Draft *draft, CXCursor cursor)
{
    return collected(draft, cursor, collect_expressions);
}

CXCursor cursor_last_child(Draft *draft, CXCursor cursor)
{
    const Cursors children = cursor_children(draft, cursor);
    return children.count > 0 ? children.at[children.count - 1] : clang_getNullCursor();
}

CXCursor cursor_bare(Draft *draft, CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnexposedExpr) {
        const Cursors children = cursor_children(draft, cursor);
        if (children.count != 1)
            break;
        cursor = children.at[0];
    }
    return cursor;
}

CXCursor cursor_uncast(Draft *draft, CXCursor cursor)
{
    cursor = cursor_bare(draft, cursor);
    return cursor.kind == CXCursor_CStyleCastExpr ? cursor_uncast(draft, cursor_last_child(draft, cursor)) : cursor;
}

static enum CXChildVisitResult stop_at_kind(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData kind)
{
    return child.kind == *(const enum CXCursorKind *)kind ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool cursor_contains(CXCursor cursor, enum CXCursorKind kind)
{
    return cursor.kind == kind || clang_visitChildren(cursor, stop_at_kind, &kind) != 0;
}

bool cursor_is_unary(CXCursor cursor, enum CXUnaryOperatorKind op)
{
    return cursor.kind == CXCursor_UnaryOperator && clang_getCursorUnaryOperatorKind(cursor) == op;
}

bool cursor_is_increment(CXCursor cursor)
{
    const enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    return kind >= CXUnaryOperator_PostInc && kind <= CXUnaryOperator_PreDec;
}

bool cursor_is_binary(CXCursor cursor, enum CXBinaryOperatorKind op)
{
    return cursor.kind == CXCursor_BinaryOperator && clang_getCursorBinaryOperatorKind(cursor) == op;
}

const char *cursor_callee(Draft *draft, CXCursor cursor)
{
    return cursor.kind == CXCursor_CallExpr
               ? cursor_name(draft, cursor_bare(draft, cursor_children(draft, cursor).at[0]))
               : "";
}

const char *cursor_string(Draft *draft, CXCursor literal)
{
    const char *quoted = strchr(cursor_name(draft, literal), '"');
    return draft_own(draft, g_strcompress(draft_text(draft, "%.*s", (int)strlen(quoted) - 2, quoted + 1)));
}

bool cursor_integer(CXCursor cursor, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    const bool is_integer = result != NULL && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

CXType cursor_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool type_is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_VariableArray ||
           type.kind == CXType_IncompleteArray;
}

bool type_is_pointer(CXType type)
{
    return type.kind == CXType_Pointer || type_is_array(type);
}

CXType type_inner(CXType pointer_or_array)
{
    return clang_getCanonicalType(type_is_array(pointer_or_array) ? clang_getArrayElementType(pointer_or_array)
                                                                  : clang_getPointeeType(pointer_or_array));
}

CXType type_innermost(CXType type, int *rank)
{
    for (*rank = 0; type_is_pointer(type); ++*rank)
        type = type_inner(type);
    return type;
}

bool type_as_element(CXType type, ElementType *element)
{
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    const bool is_unsigned = type.kind >= CXType_Bool && type.kind <= CXType_ULongLong;
    const bool is_signed = type.kind >= CXType_Char_S && type.kind <= CXType_LongLong;
    const bool is_real = type.kind >= CXType_Float && type.kind <= CXType_LongDouble;
    for (*element = 0; (is_unsigned || is_signed || is_real) && *element < TYPE_COUNT; ++*element) {
        const ElementInfo *info = element_info(*element);
        if (info->family == (is_real ? FAMILY_REAL : FAMILY_INTEGER) &&
            (long long)info->size == clang_Type_getSizeOf(type) && (is_real || is_unsigned == (info->least == 0)))
            return true;
    }
    return false;
}

ElementType type_element(Draft *draft, CXType type)
{
    ElementType element = TYPE_INT32;
    if (!type_as_element(type, &element))
        draft_refuse(draft, "a value of type '%s' can't be translated; only integers, reals and arrays of them can",
                     string_taken(draft, clang_getTypeSpelling(type)));
    return element;
}

void cursor_refuse_hidden_calls(Draft *draft, CXCursor declaration)
{
    if (!clang_Cursor_hasAttrs(declaration))
        return;
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
    const char *text = string_taken(draft, clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    if (!g_regex_match_simple("(\\(\\(|gnu::)(constructor|destructor|cleanup)\\b", text, 0, 0))
        return;
    draft->at = location_origin(draft, clang_getCursorLocation(declaration));
    draft_object(draft, "the attribute of '%s' makes a call that can't be translated", cursor_name(draft, declaration));
}
