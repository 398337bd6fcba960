add_executable(halo halo.c)
target_link_libraries(halo PRIVATE regsim_launch)

add_executable(jacobi jacobi.c)
target_compile_options(jacobi PRIVATE -O2)

add_custom_target(benchmarks DEPENDS regsim halo jacobi)
