/* Short ways to read and to build Jansson's objects. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* NULL or 0 if the object is NULL, or has no such value. */
static inline const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline json_int_t integer_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline double real_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* For bytes from the user, which need not be UTF-8. NULL gives null. */
json_t *text_value(const char *text);

typedef struct {
    const char *key;
    json_t *value;
} Member;

/* Takes the values, up to a member without a key; NULL stands for null. Returns the object. */
static inline json_t *add_members(json_t *object, const Member *members)
{
    for (; members->key != NULL; members++)
        json_object_set_new(object, members->key, members->value != NULL ? members->value : json_null());
    return object;
}

#define ADD_MEMBERS(object, ...) add_members(object, (const Member[]){__VA_ARGS__, {0}})

/* Takes a list of objects, and gives them by that key's number, the greatest first. */
json_t *entries_sorted_by(json_t *entries, const char *key);
