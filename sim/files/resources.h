#pragma once

/* Of a file that comes with regsim, such as "include" or "lib", in the build folder or where it is installed. */
char *resource_path(const char *name);
