/* Puts a packet's runs in their buffers, by a kernel or by a write each. Hold the batch's mutex. */
#pragma once

#include "cure/layer/batch/packet.h"

/* Uses the program's queue, which is idle, and leaves it so. */
cl_int scatter(const Packet *packet, const CuredQueue *queue, gboolean may_use_kernel);
/* Releases the context's kernel, and says whether there was one. */
gboolean scatter_shed(cl_context context);
void scatter_forget(void);
