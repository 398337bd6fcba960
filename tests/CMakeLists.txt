pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC regsim_run PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC REGSIM_BINARY="$<TARGET_FILE:regsim>"
                                               REGSIM_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(test_support regsim)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
    # GLib's own allocator would hide leaks from the sanitizer.
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "G_SLICE=always-malloc;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp")
endforeach()

# Only clang links it; scripts/fuzz builds and runs it.
add_executable(fuzz_parse EXCLUDE_FROM_ALL fuzz/parse.c)
target_link_libraries(fuzz_parse PRIVATE regsim_eval -fsanitize=fuzzer)
