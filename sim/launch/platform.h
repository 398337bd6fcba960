/* Built-in platforms, sized to fit the ranks, and users' own files. */
#pragma once

#include "model/options/options.h"
#include "model/support/error.h"

/* SimGrid insists on this line, but never fetches what it names. */
#define DOCTYPE "<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>"

bool platform_is_built_in(const char *platform);

/* A shared library that builds the platform through SimGrid's C++ interface. */
bool platform_is_compiled(const char *platform);

/* Gives a built-in platform the figures that weren't given. */
void platform_fill_in(RunOptions *options);

/* The platform as SimGrid XML; empty for a compiled one. */
char *platform_xml(const RunOptions *options, GError **error);
