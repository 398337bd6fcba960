/* CMake runs this. libclang's header has had the same version number since 17, so only the library can tell. */
#include <clang-c/Index.h>
#include <stdio.h>

int main(void)
{
    const CXString version = clang_getClangVersion();
    (void)fputs(clang_getCString(version), stdout);
    clang_disposeString(version);
    return 0;
}
