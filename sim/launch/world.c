/*
 * Outside smpirun, MPI_COMM_WORLD is a stand-in that asks the running rank for its communicator. SimGrid matches a
 * receive from MPI_ANY_SOURCE while no rank is running, and crashes on that. Its C API has no way to the real
 * communicator, so this goes through SMPI's extension of the actor.
 */
#include "sim/launch/world.h"

#include <mpi.h>
#include <simgrid/actor.h>

/* simgrid::smpi::ActorExt::EXTENSION_ID and ::comm_world() const */
extern const size_t extension_id __asm__("_ZN7simgrid4smpi8ActorExt12EXTENSION_IDE");
MPI_Comm world_of(const void *extension) __asm__("_ZNK7simgrid4smpi8ActorExt10comm_worldEv");

void world_publish(void)
{
    /* An actor begins with the vector of its extensions; see xbt/Extendable.hpp. */
    void *const *extensions = *(void *const *const *)sg_actor_self();
    MPI_COMM_WORLD = world_of(extensions[extension_id]);
}
