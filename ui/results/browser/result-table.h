/* A table of probes or of matches. Another thread filters and sorts its rows, and the earlier ones show meanwhile.
 *
 * Signals: "chosen", when another row is chosen, which includes the first of any new order; "activated", on Enter. */
#pragma once

#include "results/browser/result-rows.h"

G_DECLARE_FINAL_TYPE(ResultTable, result_table, RIFFLE, RESULT_TABLE, AdwBin)

ResultTable *result_table_new(const ResultRows *rows);
/* Copies the query. NULL empties the table. */
void result_table_set_query(ResultTable *self, const ResultQuery *query);
/* Changes only the query's limit. The rows stay where they are, unless their order depends on it. */
void result_table_set_limit(ResultTable *self, double limit);
/* The query of the rows that show, or NULL. */
const ResultQuery *result_table_get_query(ResultTable *self);
/* In the numbers of `ResultRows`, or NO_ROW. */
guint result_table_get_chosen(ResultTable *self);
guint result_table_count_rows(ResultTable *self);
gboolean result_table_is_ordering(ResultTable *self);
DataTable *result_table_get_table(ResultTable *self);
