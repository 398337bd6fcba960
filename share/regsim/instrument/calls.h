/*
 * Comes before each file, so that copies stay calls that the observer sees. gcc would expand the short ones. The plugin
 * does the same, and for Fortran too, but regsim may have none for this compiler.
 */
#if !defined __GFORTRAN__ && !defined __ASSEMBLER__
#pragma GCC system_header
#undef _FORTIFY_SOURCE

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((nothrow)) void *__wrap_memmove(void *to, const void *from, __SIZE_TYPE__ size);
__attribute__((nothrow)) void *__wrap_memset(void *start, int value, __SIZE_TYPE__ size);
#ifdef __cplusplus
}
#endif

#define __builtin_memcpy __wrap_memmove
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
#endif
