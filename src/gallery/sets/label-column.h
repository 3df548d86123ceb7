/* The lines of a file of group labels, as one column of a table that pandas, R, NumPy or a spreadsheet has saved. What
 * a line means depends on all the others: "NA" is a country among countries, but a gap among numbers. */
#pragma once

#include "gallery/reader.h"

/* Starts with only `reading`. */
typedef struct {
  const Reading *reading;
  guint64 rows;
  /* How many of the rows are each of these. A padded one ends in empty cells. */
  guint64 numbers, quoted, missing, padded, with_several_cells;
} LabelColumn;

/* `lines` has one for each record of `gallery`. */
gboolean label_column_survey(LabelColumn *column, const Ids *lines, const RiffleGallery *gallery, GError **error);
/* Turns the text of a line into its label. Fails where the line only marks a gap, or its digits were rounded. */
gboolean label_column_clean(const LabelColumn *column, GString *label, guint64 row, GError **error);
