# Finds an MPI, with the Fortran compiler and the launcher that belong to its C compiler. FindMPI looks for each by
# itself, and where several MPIs are installed it may mix them.
set(given_launcher "${MPIEXEC_EXECUTABLE}")
find_package(MPI COMPONENTS C)
if(NOT MPI_FOUND)
    message(WARNING "There is no MPI, so regsim-mpi and libstep are left out. -DREGSIM_MPI=OFF says that this is meant.")
    return()
endif()

# Debian's mpicc is a link that can be switched to another MPI later. Open MPI's last link has to stay, since its
# wrapper goes by the name that it is called by.
set(link "${MPI_C_COMPILER}")
while(TRUE)
    if(link MATCHES "/mpicc[^/]*$")
        set(MPI_C_COMPILER "${link}" CACHE FILEPATH "MPI compiler for C" FORCE)
    endif()
    if(NOT IS_SYMLINK "${link}")
        break()
    endif()
    cmake_path(GET link PARENT_PATH folder)
    file(READ_SYMLINK "${link}" link)
    cmake_path(ABSOLUTE_PATH link BASE_DIRECTORY "${folder}")
endwhile()

if(MPI_C_COMPILER MATCHES "^(.*)/mpicc([^/]*)$")
    set(MPI_Fortran_COMPILER "${CMAKE_MATCH_1}/mpif90${CMAKE_MATCH_2}" CACHE FILEPATH "MPI compiler for Fortran")
    if(NOT given_launcher AND EXISTS "${CMAKE_MATCH_1}/mpiexec${CMAKE_MATCH_2}")
        set(MPIEXEC_EXECUTABLE "${CMAKE_MATCH_1}/mpiexec${CMAKE_MATCH_2}" CACHE FILEPATH "MPI launcher" FORCE)
    endif()
else()
    set(MPI_Fortran_COMPILER mpif90 CACHE STRING "MPI compiler for Fortran")
endif()
