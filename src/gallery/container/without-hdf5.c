/* Takes the place of the folder hdf5 in a build that lacks libhdf5. */
#include "gallery/container/container.h"

static gboolean refuse_file(Container *container, GError **error) {
  return refuse(container->file, error,
                "is an HDF5 file, and this Riffle was built without libhdf5; build it with -Dhdf5=enabled, or save the "
                "array with np.save");
}

static void close_nothing(Container *container) {}

const ContainerKind hdf5_container = {.open = refuse_file, .close = close_nothing};
