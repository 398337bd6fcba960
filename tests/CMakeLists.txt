pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_compile_options(${QUICK_TO_COMPILE})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC regsim_run PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC REGSIM_BINARY="$<TARGET_FILE:regsim>"
                                               REGSIM_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(test_support regsim traffic-tool)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
if(TARGET import)
    list(APPEND test_sources import/test_import.c import/test_import_refusals.c)
    file(GLOB inputs import/inputs/*.c)
    add_library(import_inputs OBJECT EXCLUDE_FROM_ALL ${inputs})
    target_compile_options(import_inputs PRIVATE -fopenmp -w)
endif()
if(TARGET regsim-omp)
    list(APPEND test_sources openmp/test_openmp.c openmp/test_openmp_answers.c openmp/test_openmp_troubles.c)
    file(GLOB inputs openmp/inputs/*.c openmp/inputs/*.cpp)
    add_library(openmp_inputs OBJECT EXCLUDE_FROM_ALL ${inputs})
    target_compile_options(openmp_inputs PRIVATE -fopenmp -w)
endif()
if(MPI_FOUND)
    list(APPEND test_sources mpi/test_real_mpi.c)
endif()
foreach(source ${test_sources})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
    # GLib's own allocator would hide leaks from the sanitizer.
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "G_SLICE=always-malloc;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp")
endforeach()

target_link_libraries(test_random_proofs PRIVATE regsim_proof)
target_link_libraries(test_random_halos PRIVATE regsim_proof)

# CTest lists what a missing part leaves untested.
function(regsim_untested)
    foreach(name ${ARGN})
        add_test(NAME ${name} COMMAND false)
        set_tests_properties(${name} PROPERTIES DISABLED TRUE)
    endforeach()
endfunction()
if(NOT TARGET import)
    regsim_untested(test_import test_import_refusals test_manual.import)
endif()

if(NOT TARGET regsim-omp)
    regsim_untested(test_openmp test_openmp_answers test_openmp_troubles)
else()
    target_compile_definitions(test_openmp PRIVATE HAS_PLUGIN=$<TARGET_EXISTS:regsim-calls>)
endif()

if(NOT MPI_FOUND)
    regsim_untested(test_real_mpi test_install.libstep)
else()
    target_compile_definitions(test_real_mpi PRIVATE MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                                     REGSIM_MPI_BINARY="$<TARGET_FILE:regsim-mpi>")
    add_dependencies(test_real_mpi regsim-mpi step)
endif()

# The tests build these with `regsim cc`. This target tells clang-tidy how.
file(GLOB programs programs/*.c ../examples/jacobi.c ../examples/heat.c ../examples/plate.c
     ../bench/primes.c ../bench/runs.c ../bench/exchange.c)
add_library(programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_include_directories(programs PRIVATE ../include)
target_link_libraries(programs PRIVATE smpi)
target_compile_options(programs PRIVATE -Wno-unknown-pragmas)

# Only clang links it; scripts/fuzz builds and runs it.
add_executable(fuzz_parse EXCLUDE_FROM_ALL fuzz/parse.c)
target_link_libraries(fuzz_parse PRIVATE regsim_eval -fsanitize=fuzzer)
