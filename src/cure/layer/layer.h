/* What the parts of the layer share, besides the rows of `cure.h`. */
#pragma once

#include "cure/layer/cure.h"
#include "layer/lock.h"

extern const Cure stage_cure, pool_cure, batch_cure;

/* Whether the program has fetched an extension's function that may enqueue or allocate out of the layer's sight. From
 * then on, the cures that touch buffers stand aside. */
gboolean has_unseen_commands(void);

/* Has every cure release what it keeps in one context, or in all. */
void cures_shed(cl_context context);
void cures_shed_everywhere(void);

/* Whether a call that failed so deserves one more try, because the cures have held memory. They release it first. */
gboolean cures_make_room(cl_int status);

/* Starts a thread that takes none of the program's signals. */
gboolean thread_start(pthread_t *thread, void *(*run)(void *), void *data);

void commands_install(cl_icd_dispatch *table);
void transfers_install(cl_icd_dispatch *table);
void allocation_install(cl_icd_dispatch *table);
