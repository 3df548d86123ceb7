/* Adds up the stats of several devices or processes. Their strings are static or interned. */
#pragma once

#include "riffle.h"

/* What the user is told of a pass whose `met_unscored` is set. */
#define UNSCORED_WARNING "some records hold NaN or infinity; they match nothing"

void report_add_device(RifflePlacementStats *report, const char *name);
/* Joins `name`, unless it is NULL or among them already. */
void report_add_name(const char **names, const char *name);
/* Adds the work that one device or process did. */
void report_add_pass(RifflePassStats *total, const RifflePassStats *share);
