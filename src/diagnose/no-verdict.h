/* Finds out whether a trace can support a verdict at all. */
#pragma once

#include "diagnose/diagnosis.h"
#include "diagnose/ledger.h"

/* Why the times of this run cannot be judged, as a clause: "no command ran". NULL where they can. */
char *no_verdict_dup_cause(const Ledger *ledger);
/* Why the verdict that the totals give is not to be trusted, since time of doubtful cause decides it; else NULL. */
char *no_verdict_dup_doubt(const Ledger *ledger, const Diagnosis *diagnosis);
/* A sentence that names the commands of extensions which the program fetched and the trace cannot show, or NULL. The
 * verdict stands, since programs fetch many functions that they never call. */
char *no_verdict_dup_unrecorded(const OperationTable *table);
