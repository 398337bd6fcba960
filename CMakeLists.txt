cmake_minimum_required(VERSION 3.20)
project(regsim VERSION 0.2.0 LANGUAGES C)

option(REGSIM_WERROR "Treat warnings as errors" OFF)
option(REGSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(REGSIM_MPI "Build regsim-mpi and libstep if there is a real MPI" ON)
option(REGSIM_IMPORT "Build `regsim import` if there is a libclang 19" ON)
option(REGSIM_PRECOMPILE "Read GLib's headers once, for a quicker build" ON)
option(REGSIM_TESTS "Build the tests (needs CMocka)" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_GNU_SOURCE REGSIM_VERSION="${PROJECT_VERSION}")
# libstep is made of the same objects, and must not make them slower.
add_compile_options(-fno-semantic-interposition)
# Scenarios promise IEEE arithmetic in the written order, so nothing may be fused.
add_compile_options(-ffp-contract=off -fno-math-errno)
# Elements of every type are read out of plain byte buffers.
add_compile_options(-fno-strict-aliasing)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
if(REGSIM_WERROR)
    add_compile_options(-Werror)
endif()
if(REGSIM_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
# The compiler then warns of anything that came later.
target_compile_definitions(PkgConfig::GLIB INTERFACE GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68
                                                     GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68)
if(REGSIM_PRECOMPILE AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    include(cmake/precompiled_glib.cmake)
endif()
pkg_check_modules(ISL REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

# SimGrid's MPI, under the standard header name.
add_library(smpi INTERFACE)
target_include_directories(smpi SYSTEM INTERFACE ${SIMGRID_INCLUDEDIR}/smpi)
target_compile_definitions(smpi INTERFACE SMPI_NO_OVERRIDE_MALLOC)
target_link_libraries(smpi INTERFACE PkgConfig::SIMGRID)

# For code in which runs spend no time.
set(QUICK_TO_COMPILE $<$<CONFIG:Release>:-O1>)

# A part is one library, built from the C files of its folders.
function(regsim_library name folders)
    list(TRANSFORM folders APPEND /*.c)
    file(GLOB sources CONFIGURE_DEPENDS ${folders})
    add_library(regsim_${name} STATIC ${sources})
    target_include_directories(regsim_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(regsim_${name} PUBLIC PkgConfig::GLIB m ${ARGN})
    if(folders MATCHES "^(model/scenario|verify/proof|sim/(options|report|files|wiring|run|study|prove|tune|tools))")
        target_compile_options(regsim_${name} PRIVATE ${QUICK_TO_COMPILE})
    endif()
    if(folders MATCHES "^(regions|model|sim)" AND NOT folders MATCHES "^sim/input/(openmp|symbols)")
        target_compile_options(regsim_${name} PRIVATE -Wswitch-enum) # No `default` may stand in for a kind.
    endif()
endfunction()

function(regsim_part folder)
    cmake_path(GET folder FILENAME name)
    regsim_library(${name} ${folder} ${ARGN})
endfunction()

# The runtime and the STEP API for one MPI, and libstep from those.
function(regsim_runtime suffix library mpi)
    regsim_library(step${suffix} model/step regsim_regions regsim_events regsim_support ${mpi})
    regsim_library(api${suffix} model/step/api regsim_step${suffix} ${ARGN})
    add_library(${library} SHARED model/step/libstep/pupc.c)
    target_link_libraries(${library} PRIVATE regsim_api${suffix})
    target_link_options(${library} PRIVATE ${WHOLE_API} -Wl,-Bsymbolic
                        -Wl,--version-script=${PROJECT_SOURCE_DIR}/model/step/libstep/exports.map)
    set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY lib SOVERSION 0)
endfunction()
set(WHOLE_API -Wl,--undefined=STEP_FLUSH,--undefined=step_flush_,--undefined=step_timer_init_)

regsim_part(regions)
regsim_part(model/support)
regsim_part(model/element)
regsim_part(model/scenario regsim_element regsim_support)
regsim_part(model/listing regsim_scenario)
regsim_part(model/cost regsim_listing)
regsim_part(model/eval regsim_listing regsim_cost ${METIS_LIBRARY})
# gcc packs a struct of two words into a vector by way of the stack, and that load stalls at each array reference.
target_compile_options(regsim_eval PRIVATE -fno-tree-slp-vectorize)
target_include_directories(regsim_eval SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
regsim_part(model/polyhedra regsim_support PkgConfig::ISL)
regsim_part(model/access regsim_eval regsim_polyhedra)
regsim_part(model/footprint regsim_access regsim_regions)
regsim_part(model/commopt regsim_footprint)
regsim_part(model/events regsim_element)
regsim_runtime("" step-smpi smpi)
target_sources(step-smpi PRIVATE model/step/libstep/heap.c)
# The program that links it decides for which MPI.
regsim_part(model/rank regsim_commopt)
target_link_libraries(regsim_rank INTERFACE $<IF:$<BOOL:$<TARGET_PROPERTY:USES_REAL_MPI>>,regsim_step_mpi,regsim_step>)
regsim_part(verify/sets regsim_polyhedra regsim_support)
regsim_part(verify/ledger regsim_sets regsim_eval regsim_events)
regsim_library(verify "verify;verify/checks;verify/hints;verify/shadows" regsim_ledger regsim_access)
regsim_part(verify/proof regsim_polyhedra regsim_eval)
regsim_part(sim/tools regsim_step regsim_eval ${CMAKE_DL_LIBS})
regsim_part(sim/launch ${CMAKE_DL_LIBS} regsim_step regsim_cost)
regsim_part(sim/json PkgConfig::JANSSON)
regsim_part(sim/record regsim_verify regsim_json)
regsim_part(sim/options regsim_rank regsim_json)
regsim_part(sim/report regsim_record regsim_options)
regsim_part(sim/files regsim_eval)
regsim_part(sim/advice regsim_report)
regsim_part(sim/wiring regsim_advice regsim_rank)
regsim_part(sim/monitor regsim_listing)
regsim_part(sim/run regsim_monitor regsim_wiring regsim_tools regsim_launch regsim_files)
find_library(MIMALLOC_LIBRARY mimalloc)
if(MIMALLOC_LIBRARY AND NOT REGSIM_SANITIZE)
    target_link_libraries(regsim_run PUBLIC ${MIMALLOC_LIBRARY})
    set_source_files_properties(sim/run/heap.c PROPERTIES COMPILE_DEFINITIONS HAS_MIMALLOC)
endif()
regsim_part(sim/input/symbols PkgConfig::DW ${CMAKE_DL_LIBS})
regsim_library(input_api sim/input/api regsim_symbols regsim_api regsim_run)
regsim_part(sim/input/openmp regsim_symbols regsim_run)
regsim_part(sim/input regsim_input_api regsim_openmp)
regsim_part(sim/study regsim_run)
regsim_part(sim/tune regsim_study)
regsim_part(sim/prove regsim_proof regsim_study)

file(GLOB cli_sources CONFIGURE_DEPENDS sim/cli/*.c)
add_executable(regsim ${cli_sources})
target_link_libraries(regsim PRIVATE regsim_input regsim_prove regsim_tune)
# Under `regsim exec` a program's calls reach regsim's own runtime, and not libstep's.
target_link_options(regsim PRIVATE ${WHOLE_API} -Wl,--undefined=pupc_control
                    -Wl,--dynamic-list=${PROJECT_SOURCE_DIR}/sim/input/api/exports.list)
add_dependencies(regsim step-smpi)
file(GLOB resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} include/*.h share/regsim/*.py
     share/regsim/instrument/*.* share/regsim/instrument/bits/*)
foreach(resource ${resources})
    configure_file(${resource} ${resource} COPYONLY)
endforeach()

# Only the compiler knows the dynamic linker's path.
execute_process(COMMAND ${CMAKE_C_COMPILER} "-###" -x c /dev/null ERROR_VARIABLE link_command)
string(REGEX MATCH "-dynamic-linker\"? \"?([^ \"]+)" link_command "${link_command}")
add_library(direct-start STATIC model/step/libstep/direct_start.c)
target_compile_definitions(direct-start PRIVATE DYNAMIC_LINKER="${CMAKE_MATCH_1}")
file(GLOB private_sources CONFIGURE_DEPENDS sim/input/api/private/*.c)
add_library(private-state STATIC ${private_sources})
target_include_directories(private-state PRIVATE ${PROJECT_SOURCE_DIR})
# `regsim cc` links these into programs.
foreach(archive direct-start private-state)
    target_compile_options(${archive} PRIVATE -fPIC -fno-sanitize=all -fno-lto)
    set_target_properties(${archive} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY lib/regsim)
    add_dependencies(regsim ${archive})
endforeach()

# `regsim instrument` links this into programs. It reads their frames, whose layout it knows for one processor.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    file(GLOB observer_sources CONFIGURE_DEPENDS sim/input/openmp/observer/*.c sim/input/openmp/entries/*.c
         sim/input/symbols/*.c)
    add_library(regsim-omp SHARED ${observer_sources})
    target_include_directories(regsim-omp PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(regsim-omp PRIVATE PkgConfig::GLIB PkgConfig::DW m)
    target_compile_options(regsim-omp PRIVATE -fvisibility=hidden -fexceptions -fno-sanitize=all -fno-lto)
    target_link_options(regsim-omp PRIVATE -fno-sanitize=all -Wl,-z,now)
    set_target_properties(regsim-omp PROPERTIES LIBRARY_OUTPUT_DIRECTORY lib/regsim)
    add_dependencies(regsim regsim-omp)
    include(CheckLanguage)
    check_language(CXX)
    if(CMAKE_CXX_COMPILER)
        enable_language(CXX)
        add_subdirectory(sim/input/openmp/plugin)
    endif()
endif()

add_library(traffic-tool MODULE examples/traffic_tool.c)
target_include_directories(traffic-tool PRIVATE include)
set_target_properties(traffic-tool PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY lib/regsim)

if(REGSIM_IMPORT)
    find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h PATHS /usr/lib/llvm-19/include NO_DEFAULT_PATH)
    find_library(LIBCLANG_LIBRARY clang-19)
endif()
if(REGSIM_IMPORT AND LIBCLANG_INCLUDE_DIR AND LIBCLANG_LIBRARY)
    # 17 and 18 compile and link, but don't spell out operators, and the importer would crash.
    try_run(libclang_status libclang_links ${PROJECT_BINARY_DIR}/libclang-version
            ${PROJECT_SOURCE_DIR}/sim/input/import/probe/version.c
            CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${LIBCLANG_INCLUDE_DIR} LINK_LIBRARIES ${LIBCLANG_LIBRARY}
            COMPILE_OUTPUT_VARIABLE libclang_version RUN_OUTPUT_VARIABLE libclang_version)
    if(NOT libclang_links OR NOT libclang_version MATCHES "clang version 19\\.")
        message(FATAL_ERROR "`regsim import` needs libclang 19, and ${LIBCLANG_LIBRARY} is not a working one. Give "
                            "another with -DLIBCLANG_INCLUDE_DIR and -DLIBCLANG_LIBRARY, or do without: "
                            "-DREGSIM_IMPORT=OFF. Asking for its version gave:\n${libclang_version}")
    endif()
    # This target tells clang-tidy how the probe is compiled.
    add_library(libclang-probe OBJECT EXCLUDE_FROM_ALL sim/input/import/probe/version.c)
    target_include_directories(libclang-probe SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
    file(GLOB import_sources CONFIGURE_DEPENDS sim/input/import/*.c sim/input/import/clang/*.c)
    add_library(import MODULE ${import_sources})
    target_compile_options(import PRIVATE ${QUICK_TO_COMPILE})
    list(FILTER import_sources EXCLUDE REGEX "/clang/[^/]*$") # libclang has hundreds of kinds.
    set_source_files_properties(${import_sources} PROPERTIES COMPILE_OPTIONS -Wswitch-enum)
    target_include_directories(import SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
    target_link_libraries(import PRIVATE regsim_access ${LIBCLANG_LIBRARY})
    target_link_options(import PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/sim/input/import/exports.map)
    set_target_properties(import PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY lib/regsim)
    add_dependencies(regsim import)
endif()

if(REGSIM_MPI)
    include(packaging/one-mpi.cmake)
endif()
set_property(SOURCE sim/cli/compile.c PROPERTY COMPILE_DEFINITIONS
             "REGSIM_MPICC=\"$<$<BOOL:${MPI_FOUND}>:${MPI_C_COMPILER}>\""
             "REGSIM_MPIFC=\"$<$<BOOL:${MPI_FOUND}>:${MPI_Fortran_COMPILER}>\"")
if(MPI_FOUND)
    find_package(OpenMP REQUIRED COMPONENTS C)
    regsim_runtime(_mpi step MPI::MPI_C OpenMP::OpenMP_C)
    file(GLOB mpi_sources CONFIGURE_DEPENDS sim/mpi/*.c)
    add_executable(regsim-mpi ${mpi_sources} sim/cli/cli.c)
    set_source_files_properties(sim/mpi/core_probes.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
    set_target_properties(regsim-mpi PROPERTIES USES_REAL_MPI TRUE)
    target_link_libraries(regsim-mpi PRIVATE regsim_wiring regsim_files)
endif()

add_subdirectory(packaging)

if(REGSIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)
