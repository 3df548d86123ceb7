#include "transfer/mode.h"

static const TransferMode modes[TRANSFER_COUNT] = {
    [TRANSFER_AUTO] = {.choice = {"auto", "Picks by device, sizes and number of passes"}},
    [TRANSFER_PAGEABLE] = {.choice = {"pageable", "Keeps the gallery in heap memory, and writes each chunk"},
                           .role = ROLE_HEAP,
                           .keeps = TRUE,
                           .route = ROUTE_WRITE},
    [TRANSFER_STAGED] = {.choice = {"staged", "Reads the file into a ring of pinned slots, and writes each chunk"},
                         .role = ROLE_PINNED,
                         .route = ROUTE_WRITE},
    [TRANSFER_PINNED] = {.choice = {"pinned", "Keeps the gallery in pinned memory, and writes each chunk"},
                         .role = ROLE_PINNED,
                         .keeps = TRUE,
                         .route = ROUTE_WRITE},
    [TRANSFER_ALLOC_HOST_PTR] = {.choice = {"alloc-host-ptr",
                                            "Keeps the gallery in ALLOC_HOST_PTR buffers: the textbook recipe"},
                                 .role = ROLE_ALLOC_HOST,
                                 .keeps = TRUE,
                                 .route = ROUTE_WRITE},
    [TRANSFER_USE_HOST_PTR] = {.choice = {"use-host-ptr",
                                          "Wraps aligned heap in USE_HOST_PTR buffers, which the driver moves"},
                               .role = ROLE_USE_HOST,
                               .keeps = TRUE,
                               .route = ROUTE_IN_PLACE},
    [TRANSFER_COPY] = {.choice = {"copy", "Maps a pinned buffer, fills it from the file, unmaps it and copies it"},
                       .role = ROLE_PINNED,
                       .route = ROUTE_COPY},
    [TRANSFER_MAP] = {.choice = {"map", "Maps the device buffer, fills it from the file and unmaps it"},
                      .role = ROLE_DEVICE,
                      .route = ROUTE_IN_PLACE},
    [TRANSFER_MAP_HOST_PTR] = {.choice = {"map-host-ptr",
                                          "As map, on aligned heap that is wrapped in USE_HOST_PTR buffers"},
                               .role = ROLE_USE_HOST,
                               .route = ROUTE_IN_PLACE},
    [TRANSFER_PERSISTENT] = {.choice = {"persistent", "As map, on AMD's host-visible device memory"},
                             .role = ROLE_PERSISTENT,
                             .route = ROUTE_IN_PLACE},
    [TRANSFER_SVM] = {.choice = {"svm", "Fills slots of shared virtual memory from the file"},
                      .role = ROLE_SVM,
                      .route = ROUTE_IN_PLACE},
    [TRANSFER_ZERO_COPY] = {.choice = {"zero-copy", "Keeps the gallery in host memory that the kernel reads in place"},
                            .role = ROLE_READABLE_HOST,
                            .keeps = TRUE,
                            .route = ROUTE_IN_PLACE},
    [TRANSFER_RESIDENT] = {.choice = {"resident", "Keeps on the device as much as fits, and streams the rest"},
                           .role = ROLE_DEVICE,
                           .keeps = TRUE,
                           .route = ROUTE_IN_PLACE},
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
