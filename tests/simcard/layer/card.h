/* The card's state, its one lock, and the start of every call. */
#pragma once

#include "opencl-3.h"
#include "settings.h"
#include "simcard.h"

#include <pthread.h>

typedef enum {
  UPLOAD,
  DOWNLOAD,
  DIRECTIONS,
} Direction;

typedef struct {
  cl_icd_dispatch real; /* the layer or driver below */
  SimSettings settings;
  SimcardState state;
  gboolean is_loaded;     /* as a layer, by the loader */
  gboolean lost;          /* it has failed for good */
  guint pending, running; /* commands */
  guint abandoned_mappings, unset_user_events;
  gint64 link_free_at[MAX_DEVICES][DIRECTIONS];
} Card;

extern Card card;
/* Names this thread's reports. */
extern _Thread_local const char *current_call;
/* How many callbacks this thread is inside. */
extern _Thread_local guint callback_depth;

void card_lock(void);
void card_unlock(void);
/* Gives up the lock until `card_wake` or the deadline, on `clock_now`; 0 is none. */
void card_wait(gint64 deadline);
void card_wake(void);
/* Gives up the lock until this condition, and no other, is signalled. */
void card_wait_for(pthread_cond_t *condition);
/* Bracket a callback of the program's, which runs without the lock. */
void callback_begin(void);
void callback_end(void);

/* Reports a broken rule, and returns `status`. */
cl_int violation(cl_int status, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for a mistake that the specification answers with a status, which a program may make on purpose. */
cl_int bad_call(cl_int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Locks the card, counts the call, and returns the status with which it must fail, if any. */
cl_int call_begin(const char *name);
void call_end(const cl_int *fault);
/* For a call that the driver below serves without the lock. */
cl_int call_count(const char *name);

/* Holds the lock to the end of the block, and declares `fault`. */
#define CALL(name) __attribute__((cleanup(call_end))) const cl_int fault = call_begin(name)

#define TRY(expression)                                                                                                \
  do {                                                                                                                 \
    cl_int tried = (expression);                                                                                       \
    if (tried != CL_SUCCESS)                                                                                           \
      return tried;                                                                                                    \
  } while (0)

/* Ends a call that returns a pointer and hands its status back through an argument. */
void *created(void *result, cl_int status, cl_int *status_out);

/* Where a clGet*Info call wants its answer. */
typedef struct {
  size_t room;
  void *value;
  size_t *size;
} Reply;

cl_int reply_bytes(Reply reply, const void *value, size_t size);
#define REPLY(reply, type, value) reply_bytes(reply, &(type){value}, sizeof(type))

/* Each part of the card puts its calls in the table. */
void buffer_install(cl_icd_dispatch *table);
void device_install(cl_icd_dispatch *table);
void event_install(cl_icd_dispatch *table);
void kernel_install(cl_icd_dispatch *table);
void mapping_install(cl_icd_dispatch *table);
void program_install(cl_icd_dispatch *table);
void queue_install(cl_icd_dispatch *table);
void rectangle_install(cl_icd_dispatch *table);
void transfer_install(cl_icd_dispatch *table);
