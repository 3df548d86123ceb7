/* A ranking as a table to save: CSV, TSV or JSON, by the ending of the file's name. */
#pragma once

#include "compare/comparison.h"
#include "model/saving.h"

/* Of the trials that are done. It keeps a reference to the comparison. */
Saving ranking_export(Comparison *comparison);
