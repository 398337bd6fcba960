add_executable(halo halo.c)
target_link_libraries(halo PRIVATE regsim_launch)

add_executable(halo-tuned halo.c)
target_compile_definitions(halo-tuned PRIVATE TUNED)
target_link_libraries(halo-tuned PRIVATE regsim_run)

add_executable(jacobi jacobi.c)
target_compile_options(jacobi PRIVATE -O2)

add_executable(by-hand patterns/by_hand.c)
target_link_libraries(by-hand PRIVATE regsim_launch)

add_custom_target(benchmarks DEPENDS regsim by-hand halo halo-tuned jacobi)

if(MPI_FOUND)
    add_executable(kernels prediction/main.c prediction/kernels.c)
    target_compile_options(kernels PRIVATE -O2 -fmath-errno -fstrict-aliasing) # As a user's plain -O2.
    target_link_libraries(kernels PRIVATE MPI::MPI_C m)
    add_custom_target(prediction DEPENDS regsim regsim-mpi kernels)
endif()
