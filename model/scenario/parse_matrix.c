/* `matrix(N, NNZ) start, col, val from "mesh.mtx"`. The file is read here, since it gives types and parameters. */
#include "model/element/matrix_market.h"
#include "model/scenario/data_file.h"
#include "model/scenario/parser.h"

static bool read_matrix(Scenario *scenario, const Expr *path, SparseMatrix *matrix, GError **error)
{
    g_autoptr(GMappedFile) file = data_file_open(scenario, path, error);
    TextFlaw flaw = {0};
    if (file == NULL)
        return false;
    if (!matrix_market_decode(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), matrix, &flaw))
        return data_file_refuse(scenario, path, flaw, error);
    g_ptr_array_add(scenario->owned_blocks, matrix->start);
    g_ptr_array_add(scenario->owned_blocks, matrix->column);
    g_ptr_array_add(scenario->owned_blocks, matrix->values);
    return true;
}

/* The assumption tells a proof of its one value. */
static void declare_size(Parser *parser, const Token *name, int32_t value)
{
    Scenario *scenario = parser->scenario;
    Variable *parameter = build_variable(scenario, name->text, name->span, ROLE_PARAMETER, TYPE_INT64);
    parameter->default_value = build_integer(scenario, name->span, value);
    parameter->is_from_file = true;
    parser_declare(parser, parameter);
    const Expr *has_value =
        build_operation(scenario, name->span, OP_EQ, build_reference(scenario, name->span, parameter, NULL, 0),
                        parameter->default_value);
    g_ptr_array_add(scenario->assumptions, (gpointer)build_condition(scenario, has_value));
}

static void declare_array(Parser *parser, const Token *name, ElementType type, int32_t last, const Expr *path,
                          const void *contents)
{
    Scenario *scenario = parser->scenario;
    Variable *array = build_variable(scenario, name->text, name->span, ROLE_SHARED, type);
    array->top_level = true;
    array->dims = 1;
    array->lo[0] = build_integer(scenario, name->span, 0);
    array->hi[0] = build_integer(scenario, name->span, last);
    parser_declare(parser, array);
    parser_add_load(parser, name->span, array, path)->contents = contents;
}

void parse_matrix(Parser *parser)
{
    Token sizes[3];
    int count = 0;
    parser_expect(parser, "(");
    do
        sizes[count++] = parser_expect_kind(parser, TOKEN_NAME, "a name for a size, as in matrix(N, NNZ)");
    while (count < 3 && parser_accept(parser, ","));
    if (count < 2)
        parser_fail_expecting(parser, "',' and a name for the number of entries");
    parser_expect(parser, ")");
    Token arrays[3];
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        if (i > 0 && !parser_accept(parser, ","))
            parser_fail_expecting(parser, "',': a matrix has three arrays, as in 'start, col, val'");
        arrays[i] = parser_expect_kind(parser, TOKEN_NAME, "an array's name");
    }
    parser_expect(parser, "from");
    const Expr *path = parse_path(parser, "a Matrix Market file's path in double quotes");
    SparseMatrix matrix;
    if (!read_matrix(parser->scenario, path, &matrix, parser->error))
        longjmp(parser->failed, 1);
    if (count == 2 && matrix.columns != matrix.rows)
        parser_fail(parser, path->span,
                    "this matrix has %d rows but %d columns\n  hint: name both sizes, as in matrix(M, N, NNZ)",
                    matrix.rows, matrix.columns);
    declare_size(parser, &sizes[0], matrix.rows);
    if (count == 3)
        declare_size(parser, &sizes[1], matrix.columns);
    declare_size(parser, &sizes[count - 1], matrix.count);
    declare_array(parser, &arrays[0], TYPE_INT32, matrix.rows, path, matrix.start);
    declare_array(parser, &arrays[1], TYPE_INT32, matrix.count - 1, path, matrix.column);
    declare_array(parser, &arrays[2], matrix.type, matrix.count - 1, path, matrix.values);
}
