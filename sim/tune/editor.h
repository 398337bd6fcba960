/*
 * Changes to a scenario's text, made token by token so that its comments and layout stay. All positions are those of
 * the original.
 */
#pragma once

#include "model/scenario/source.h"

#include <stdbool.h>

typedef struct Editor Editor;

/* Borrows both. `tokens` are from scenario_token_spans. */
Editor *editor_new(const Source *source, const GArray *tokens);
void editor_free(Editor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Editor, editor_free)

/* The first token that starts at the offset or after it. */
guint editor_token_at(const Editor *editor, guint offset);
bool editor_token_is(const Editor *editor, guint token, const char *symbol_or_keyword);

/* The token that closes the bracket at `opening`. */
guint editor_closing(const Editor *editor, guint opening);

/* The first and the last token of an expression, with the parentheses that its span leaves out. */
void editor_expression(const Editor *editor, Span span, guint *first, guint *last);

/* Both ends are included, here and below. */
char *editor_text(const Editor *editor, guint first, guint last);
void editor_delete(Editor *editor, guint first, guint last);
void editor_replace(Editor *editor, guint first, guint last, const char *text);
void editor_append(Editor *editor, guint token, const char *text);

/* A statement, on a line of its own if lines may move. */
void editor_insert_statement(Editor *editor, guint before, const char *text);

/* Moves the lines between two tokens left, by as much as the first's line is right of that of `level`. */
void editor_outdent(Editor *editor, guint first, guint last, guint level);

/* With `keeps_lines`, every statement stays on the line that it was on. */
char *editor_result(const Editor *editor, bool keeps_lines);

/* The lines that have changed by more than their indentation: each old one after its number and "-", and the new after
 * "+". */
char *editor_changes(const Editor *editor);
