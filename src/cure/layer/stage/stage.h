/* The cure `stage`: large transfers of heap memory go through a pinned ring. */
#pragma once

#include "cure/layer/stage/ring.h"

/* Carries out the command, which has begun, and gives its status. If it says no, it has done nothing that the program
 * can see, and the call must pass through. */
gboolean stage_transfer(Command *command, const Transfer *transfer, cl_bool blocking, ORDER_PARAMETERS, cl_int *status);

/* The ring with which to fill a new buffer of CL_MEM_COPY_HOST_PTR, or NULL if the driver should. */
Ring *stage_prepare_upload(const CuredMemory *buffer, const void *host);
/* Gives that ring back, even where the buffer is NULL. Says whether the buffer was filled. */
gboolean stage_upload(Ring *ring, cl_mem buffer, void *host, size_t bytes);
