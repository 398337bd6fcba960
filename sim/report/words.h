/* Reading a report's values, and putting them into words. */
#pragma once

#include <glib.h>
#include <jansson.h>

static inline const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline json_int_t integer_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* As "14,880 bytes". */
void append_count(GString *text, json_int_t count, const char *noun);
