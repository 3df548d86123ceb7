/* The table of rules, and what each is given to work with. */
#pragma once

#include "diagnose/finding.h"
#include "diagnose/ledger.h"
#include "support/choices.h"

/* What a command takes on a card, whatever its size. */
#define FIXED_COMMAND_TIME (10 * NS_PER_MICROSECOND)
/* What is left of a call that no longer blocks, or of the first use of a buffer or a kernel. */
#define ENQUEUE_TIME (4 * NS_PER_MICROSECOND)
#define ASSUMED_MEMCPY_RATE 10e9

/* One rule's look at one run. */
typedef struct {
  const Ledger *ledger;
  const Diagnosis *diagnosis; /* with its verdict, its figures and the earlier rules' findings */
  OperationTable *table;
  const Choice *cure;         /* that of the rule's row */
  Finding finding;            /* it is reported only if the rule gives it evidence */
  GHashTable *site_numbers;   /* stack -> its place in the finding's sites, from 1 */
  const char *unchecked;      /* static: why the rule could not judge what it saw, where it reports nothing */
  const Operation *costliest; /* of those noted */
  gint64 worst_loss;
  gint64 loss_by_form[FORM_COUNT];
} RuleContext;

typedef struct {
  Choice choice; /* the summary is the finding's title */
  /* Looks for the fault. To report it, it notes or charges the operations that show it, and sets evidence and a remedy.
   */
  void (*inquire)(RuleContext *context);
  /* Optional. Says why the trace cannot support the rule, or returns NULL where it can. */
  const char *(*why_unsupported)(const Ledger *ledger);
  gboolean is_incorrect; /* a fault of correctness, which is reported although it loses no time */
  gboolean counts_bytes; /* it is priced in memory, and so holds even where the trace's times cannot be judged */
  const Choice *cure;    /* the row of `cure_choices` that can take the fault away, or NULL */
} Rule;

/* In the order in which they take their losses: a second that one has taken is gone for those after it. */
extern const Choices rule_choices;

void inquire_misaligned(RuleContext *context);
void inquire_map_readback(RuleContext *context);
void inquire_hidden_copy(RuleContext *context);
void inquire_shared_copy(RuleContext *context);
void inquire_pageable(RuleContext *context);
void inquire_narrow_link(RuleContext *context);
void inquire_rebuilds(RuleContext *context);
void inquire_polling(RuleContext *context);
void inquire_small_kernels(RuleContext *context);
void inquire_host_gap(RuleContext *context);
void inquire_host_stage(RuleContext *context);
void inquire_churn(RuleContext *context);
void inquire_sync(RuleContext *context);
void inquire_small_transfers(RuleContext *context);
void inquire_no_overlap(RuleContext *context);
void inquire_exhaustion(RuleContext *context);
void inquire_missing_flush(RuleContext *context);
void inquire_failed_call(RuleContext *context);
void inquire_unfinished_work(RuleContext *context);
void inquire_unused_buffer(RuleContext *context);
void inquire_unused_transfer(RuleContext *context);
void inquire_round_trip(RuleContext *context);
void inquire_repeated_upload(RuleContext *context);

/* Whether it failed in a way that the rule device-memory-exhausted reports. */
gboolean was_refused_memory(const Operation *operation);

/* Lists an operation as evidence, and adds `loss` to the finding. */
void rule_note(RuleContext *context, const Operation *operation, gint64 loss);
/* Once the rule has returned: groups the noted operations by site, and puts the costliest first. */
void rule_settle_sites(RuleContext *context);
/* Once the rule has returned: names its cure, if that covers enough of the loss. */
void rule_settle_cure(RuleContext *context);
/* As `rule_note`, with a loss of up to `wanted` that it takes from the operation's time, overhead first. */
void rule_charge(RuleContext *context, Operation *operation, gint64 wanted);
/* Takes up to `wanted` from the operation's time without listing it as evidence. Returns how much it took. */
gint64 operation_take(Operation *operation, gint64 wanted);
/* Takes all the time in which its command ran alone, and none of its overhead. */
gint64 operation_take_exposed(Operation *operation);
/* The form of the calls that lost the most, which a remedy must fit. */
Form rule_get_form(const RuleContext *context);
void rule_set_evidence(RuleContext *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The remedy for other programs. For Riffle's own runs the options stand in its place, if there are any. */
void rule_set_remedy(RuleContext *context, const char *remedy);
void rule_add_option(RuleContext *context, const char *name, const char *value);

#define SUM_MAX_CALLS 6

/* Operations, added up for evidence. */
typedef struct {
  guint64 count, bytes;
  double nanoseconds; /* for which they ran or kept the device waiting, less what earlier rules have taken */
  double running;     /* their durations, as in the table of transfers */
  double waiting;     /* the further nanoseconds for which the device waited on them */
  const char *calls[SUM_MAX_CALLS]; /* the first different names among them */
} Sum;

void sum_add(Sum *sum, const Operation *operation);
/* Bytes a second, with the waiting counted in. Rules compare these. */
double sum_rate(const Sum *sum);
/* "24 writes of 32 MiB on average ran for 15.4 ms (52.3 GB/s) and kept the device waiting for another 2 ms" */
char *sum_dup_text(const Sum *sum, const char *singular, const char *plural);

/* "clEnqueueWriteBuffer and clEnqueueReadBuffer" */
char *sum_dup_calls(const Sum *sum);
/* Whether the name of one of its calls holds `part`. */
gboolean sum_has_call(const Sum *sum, const char *part);

/* Whether it moves a rectangle or an image in rows shorter than a cache line, which cost more than their bytes. */
static inline gboolean has_narrow_rows(const Operation *operation) {
  return is_host_transfer(operation) && operation->row_bytes > 0 && operation->row_bytes < 64;
}

/* The rate that transfers are judged against, and where it comes from. */
typedef struct {
  double bytes_per_second;
  enum {
    REFERENCE_RATE_MEASURED,
    REFERENCE_RATE_SEEN,
    REFERENCE_RATE_ASSUMED
  } source;
} ReferenceRate;

/* An array of ReferenceRate, for each device and kind of traffic. */
GArray *reference_rates_new(const OperationTable *table);
ReferenceRate reference_rates_get(const GArray *reference_rates, const Operation *operation);
/* The nanoseconds that `bytes` take at that rate. */
gint64 reference_rate_time(ReferenceRate reference_rate, guint64 bytes);
/* "the link's measured 55.0 GB/s" */
char *reference_rate_dup_text(ReferenceRate reference_rate);
