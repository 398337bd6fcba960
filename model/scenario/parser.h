/* What the files of the parser share. The first error leaves through longjmp; the scenario owns all memory. */
#pragma once

#include "model/scenario/build.h"

#include <setjmp.h>

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
    const char *text; /* a string's contents, else as written */
    ElementType type; /* of a number */
    Scalar value;
} Token;

/* What the statement being parsed stands in. */
typedef struct {
    const Stmt *loop; /* that `break` leaves; NULL if there is none, or a construct is in the way */
    const Variable *inner_index;
    const ParallelLoop *region_clause_of;
    int loop_depth;
    bool in_block, in_parallel, in_pipeline, in_master;
    bool is_aside; /* an `expect` line, or a parameter's default */
} Surroundings;

typedef struct {
    Scenario *scenario;
    Token token, next; /* the current one, and the one after it */
    Span previous;
    GHashTable *visible;     /* name -> Variable */
    GPtrArray *declared;     /* pairs: a visible variable, and the one that it hides or NULL */
    guint scope_start;       /* in `declared` */
    GHashTable *used;        /* variables that a statement or an initial value has named */
    GPtrArray *clause_reads; /* references in region clauses */
    GPtrArray *placed_loops; /* ParallelLoop: those with an `on` clause */
    GHashTable *updates;     /* scratch for reduction_form.c */
    Surroundings around;
    int nesting;
    GError **error;
    jmp_buf failed;
} Parser;

/* lexer.c */
Token lex_token(Parser *parser, guint offset);

/* tokens.c */
_Noreturn void parser_fail(Parser *parser, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
_Noreturn void parser_fail_expecting(Parser *parser, const char *expected);
Token parser_advance(Parser *parser);
bool token_is(const Token *token, const char *symbol_or_keyword);
bool parser_accept(Parser *parser, const char *symbol_or_keyword);
void parser_expect(Parser *parser, const char *symbol_or_keyword);
void parser_expect_closing(Parser *parser, const char *symbol, Span opening);
Token parser_expect_kind(Parser *parser, TokenKind kind, const char *expected);

/* Whether the current token is that keyword, rather than a variable of the same name being assigned. */
bool parser_at_keyword(const Parser *parser, const char *keyword);
bool parser_at_assignment(const Parser *parser);
Span parser_span_from(const Parser *parser, Span start);
void parser_descend(Parser *parser);
void parser_ascend(Parser *parser);

/* habits.c: NULL if the line shows none */
const char *habit_hint(const Parser *parser, Span span);

/* names.c */
guint parser_open_scope(Parser *parser);
void parser_close_scope(Parser *parser, guint outer);
void parser_declare(Parser *parser, const Variable *variable);
const Variable *parser_declare_index(Parser *parser, const Token *name);
const Variable *parser_resolve(Parser *parser, const Token *name);

/* A hint line that offers the candidate nearest to `name`, or "". */
const char *parser_suggest(Parser *parser, const char *name, const char *const *candidates, guint count);

/* parse_expression.c */
const Expr *parse_expression(Parser *parser);
const Expr *parse_integer(Parser *parser, const char *what);
const Expr *parse_reference(Parser *parser);
void parser_check_operand(Parser *parser, Operator op, const Expr *operand);
void parser_check_subscript_count(Parser *parser, Span span, const Variable *variable, int count);

/* parse_declaration.c */
void parse_variables(Parser *parser, ElementType type, Stmt *block);
void parse_init(Parser *parser);
const Expr *parse_path(Parser *parser, const char *expected);
Stmt *parser_add_load(Parser *parser, Span name, const Variable *variable, const Expr *path);

/* parse_matrix.c */
void parse_matrix(Parser *parser);

/* parse_setting.c: false if the current token starts none */
bool parse_setting(Parser *parser);
void parser_require_parameters(Parser *parser, const Expr *expr, const char *what);

/* parse_statement.c */
void parse_statement(Parser *parser, Stmt *block);
void parse_assignment(Parser *parser, Stmt *block);
const Stmt *parse_block(Parser *parser);
LoopRange parse_range_bounds(Parser *parser);
Token parse_range_index(Parser *parser);

/* parse_parallel.c */
void parse_parallel(Parser *parser, Span start, Stmt *block);
void parse_pipeline(Parser *parser, Span start, Stmt *block);

/* parse_forall.c */
void parse_forall(Parser *parser, Span start, Stmt *block);

/* parse_distribution.c */
void parse_distribute(Parser *parser, Span start, Stmt *block);

/* parse_shadow.c */
void parse_shadow(Parser *parser, Span start, Stmt *block);
void parse_exchange(Parser *parser, Span start, Stmt *block);
void parse_wait(Parser *parser, Span start, Stmt *block);

/* After `expand`. Widths that don't follow from parameters are kept by statements of `header`. */
const ShadowClause *parse_expansion(Parser *parser, const ParallelLoop *loop, Stmt *header);
void parser_check_expansion(Parser *parser, const Stmt *loop);

/* fixed_trips.c */
void fix_trips(Parser *parser, const Stmt *program, const FixedTrips *fixed);

/* reduction_form.c */
void parser_check_reductions(Parser *parser, const Stmt *loop);

/* phases.c */
void lower_to_phases(Scenario *scenario, const Stmt *program);
