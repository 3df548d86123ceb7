/* Gives each instant of a run to one operation at most, so that no rule can count a second that another has. */
#pragma once

#include "diagnose/diagnosis.h"
#include "diagnose/mappings.h"
#include "diagnose/wall/gaps.h"

/* A shorter pause between calls is the cost of making the next: setting arguments, releasing events. */
#define BRIEF_PAUSE (50 * NS_PER_MICROSECOND)

typedef struct {
  OperationTable *table;
  const DiagnosisOptions *options;
  GArray *run;              /* spans, as `run_dup_spans` finds them */
  GArray *computing;        /* spans in which a kernel, fill or copy within the device runs */
  GArray *host_work;        /* spans in which the host would keep the run going however fast the device were */
  GArray *idle;             /* spans of the run in which no command runs */
  GArray *gaps;             /* of Gap */
  GPtrArray *commands;      /* the operations that have one, in the order of their starts */
  guint passes;             /* the searches of Riffle's own that the run touches, and at least 1 */
  guint8 *recorded_traffic; /* of each operation, which gets it back when the ledger is freed */
  /* The share of the idle time that no wait for a core can explain: 1 on a quiet host. */
  double calm_share;
  MappingDoubts doubts;
  /* Several devices worked at once. The trace does not show which the run waited for, so a transfer that any of them
   * hides is taken to cost nothing. */
  gboolean devices_overlap;
} Ledger;

/* Sets each operation's `exposed`, `overhead`, `in_run` and `ran_alone`, and finds which maps copy. */
Ledger *ledger_new(OperationTable *table, const DiagnosisOptions *options);
/* Whether a range was chosen, and the operation's command ran wholly outside it. */
gboolean ledger_only_queues(const Ledger *ledger, const Operation *operation);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)
