/* The owners that `indirect` and `graph` give. They follow from arrays' initial values, and so are found last. */
#pragma once

#include "model/eval/instance.h"

/* The variables whose initial values that takes, by id; NULL if no array is distributed so. */
bool *owner_tables_sources(const Scenario *scenario);

/* Completes the instance's mappings. It must have values for the sources. */
bool owner_tables_bind(Instance *instance, GError **error);

void owner_table_free(OwnerTable *table);
