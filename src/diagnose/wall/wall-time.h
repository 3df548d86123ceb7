/* Accounts for all of a program's wall time, inside the run and outside it. */
#pragma once

#include "diagnose/ledger.h"

/* Sets `wall_seconds`, `working_seconds` and `gaps`. Call it before any rule has taken a loss. */
void wall_time_measure(const Ledger *ledger, Diagnosis *diagnosis);
