#pragma once

#include "diagnose/diagnosis.h"
#include "diagnose/ledger.h"

/* Fills in the run's figures and its verdict, before any rule has taken from the ledger. */
void totals_measure(const Ledger *ledger, Diagnosis *diagnosis);
