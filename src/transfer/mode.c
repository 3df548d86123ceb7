#include "transfer/mode.h"

#define KEEP TRUE
#define RING FALSE

static const TransferMode modes[TRANSFER_COUNT] = {
    [TRANSFER_AUTO] = {{"auto", "Picks by device, sizes and number of passes"}},
    [TRANSFER_PAGEABLE] = {{"pageable", "Keeps the gallery in heap memory, and writes each chunk"},
                           ROLE_HEAP,
                           KEEP,
                           ROUTE_WRITE},
    [TRANSFER_STAGED] = {{"staged", "Reads the file into a ring of pinned slots, and writes each chunk"},
                         ROLE_PINNED,
                         RING,
                         ROUTE_WRITE},
    [TRANSFER_PINNED] = {{"pinned", "Keeps the gallery in pinned memory, and writes each chunk"},
                         ROLE_PINNED,
                         KEEP,
                         ROUTE_WRITE},
    [TRANSFER_ALLOC_HOST_PTR] = {{"alloc-host-ptr", "Keeps the gallery in ALLOC_HOST_PTR buffers: the textbook recipe"},
                                 ROLE_ALLOC_HOST,
                                 KEEP,
                                 ROUTE_WRITE},
    [TRANSFER_USE_HOST_PTR] = {{"use-host-ptr", "Wraps aligned heap in USE_HOST_PTR buffers, which the driver moves"},
                               ROLE_USE_HOST,
                               KEEP,
                               ROUTE_IN_PLACE},
    [TRANSFER_COPY] = {{"copy", "Maps a pinned buffer, fills it from the file, unmaps it and copies it"},
                       ROLE_PINNED,
                       RING,
                       ROUTE_COPY},
    [TRANSFER_MAP] = {{"map", "Maps the device buffer, fills it from the file and unmaps it"},
                      ROLE_DEVICE,
                      RING,
                      ROUTE_IN_PLACE},
    [TRANSFER_PERSISTENT] = {{"persistent", "As map, on AMD's host-visible device memory"},
                             ROLE_PERSISTENT,
                             RING,
                             ROUTE_IN_PLACE},
    [TRANSFER_SVM] = {{"svm", "Fills slots of shared virtual memory from the file"}, ROLE_SVM, RING, ROUTE_IN_PLACE},
    [TRANSFER_ZERO_COPY] = {{"zero-copy", "Keeps the gallery in host memory that the kernel reads in place"},
                            ROLE_READABLE_HOST,
                            KEEP,
                            ROUTE_IN_PLACE},
    [TRANSFER_RESIDENT] = {{"resident", "Keeps on the device as much as fits, and streams the rest"},
                           ROLE_DEVICE,
                           KEEP,
                           ROUTE_IN_PLACE},
};

const Choices transfer_choices = CHOICES("transfer mode", modes);

const TransferMode *transfer_mode_get(TransferId id) {
  return &modes[id];
}

gboolean transfer_stays_put(const TransferMode *mode) {
  return mode->keeps && mode->route == ROUTE_IN_PLACE;
}

const char *transfer_why_lacking(const void *mode, const DeviceInfo *device) {
  return role_why_lacking(((const TransferMode *)mode)->role, device);
}
