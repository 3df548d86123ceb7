/* The table of rules, and what each is given to work with. */
#pragma once

#include "diagnose/finding.h"
#include "diagnose/ledger.h"
#include "support/choices.h"

/* What a command takes on a card, whatever its size. */
#define FIXED_COMMAND_TIME (10 * NS_PER_MICROSECOND)

/* One rule's look at one run. */
typedef struct {
  const Ledger *ledger;
  Profile *profile;
  Finding finding; /* found once it has evidence */
  gint64 worst_loss;
  gint64 loss_by_form[FORM_COUNT];
} Inquiry;

typedef struct {
  Choice choice; /* the summary is the finding's title */
  void (*inquire)(Inquiry *inquiry);
  /* Why the trace cannot support it, or NULL where it can. May be NULL itself. */
  const char *(*why_unsupported)(const Ledger *ledger);
  gboolean is_incorrect;
} Rule;

/* In the order in which they take their losses: a second that one has taken is gone for those after it. */
extern const Choices rule_choices;

void inquire_misaligned(Inquiry *inquiry);
void inquire_map_readback(Inquiry *inquiry);
void inquire_hidden_copy(Inquiry *inquiry);
void inquire_shared_copy(Inquiry *inquiry);
void inquire_pageable(Inquiry *inquiry);
void inquire_churn(Inquiry *inquiry);
void inquire_sync(Inquiry *inquiry);
void inquire_small_transfers(Inquiry *inquiry);
void inquire_no_overlap(Inquiry *inquiry);
void inquire_exhaustion(Inquiry *inquiry);
void inquire_missing_flush(Inquiry *inquiry);

/* Lists an operation as evidence, and adds `loss` to the finding. */
void inquiry_note(Inquiry *inquiry, const Operation *operation, gint64 loss);
/* The same, taking up to `wanted` from what the ledger still has for it, overhead first. */
void inquiry_charge(Inquiry *inquiry, Operation *operation, gint64 wanted);
/* Only takes. Returns how much there was. */
gint64 operation_take(Operation *operation, gint64 wanted);
/* Takes all the time in which its command ran alone, and none of its overhead. */
gint64 operation_take_exposed(Operation *operation);
/* The form of the calls that lost the most, which a remedy must fit. */
Form inquiry_get_form(const Inquiry *inquiry);
void inquiry_set_evidence(Inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The remedy for other programs. For Riffle's own runs the options stand in its place, if there are any. */
void inquiry_set_remedy(Inquiry *inquiry, const char *remedy);
void inquiry_add_option(Inquiry *inquiry, const char *name, const char *value);

/* Operations, added up for evidence. */
typedef struct {
  guint64 count, bytes;
  double nanoseconds;
} Sum;

void sum_add(Sum *sum, const Operation *operation);
/* Bytes a second. */
double sum_rate(const Sum *sum);
/* "24 maps of 32 MiB each took 15.4 ms (52.3 GB/s)" */
char *sum_dup_text(const Sum *sum, const char *singular, const char *plural);

/* The rate that transfers are judged against, and where it comes from. */
typedef struct {
  double bytes_per_second;
  enum {
    YARDSTICK_MEASURED,
    YARDSTICK_SEEN,
    YARDSTICK_ASSUMED
  } source;
} Yardstick;

/* An array of Yardstick, for each device and kind of traffic. */
GArray *yardsticks_new(const Profile *profile);
Yardstick yardsticks_get(const GArray *yardsticks, const Operation *operation);
/* The nanoseconds that `bytes` take at that rate. */
gint64 yardstick_time(Yardstick yardstick, guint64 bytes);
/* "the link's measured 55.0 GB/s" */
char *yardstick_dup_text(Yardstick yardstick);
