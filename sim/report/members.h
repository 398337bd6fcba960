/* Builds a JSON object with each key beside its value, and lists of such. */
#pragma once

#include "sim/record/json.h"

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
