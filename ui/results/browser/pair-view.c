#include "results/browser/pair-view.h"

#include "results/browser/pair-picture.h"
#include "support/units.h"
#include "widgets/labels.h"

#include <math.h>

#define LEAST_HEIGHT 72
#define CAPTION_LINES 3

struct _PairView {
  GtkBox parent;
  GtkLabel *caption;
  GtkWidget *area;
  PairPicture picture;
};

G_DEFINE_FINAL_TYPE(PairView, pair_view, GTK_TYPE_BOX)

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer view) {
  PairView *self = view;
  if (!self->picture.values.record)
    return;
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  pair_picture_draw(&self->picture, &pen, width, height);
}

static void pair_view_init(PairView *self) {
  self->caption = GTK_LABEL(label_new_wrapping("", "caption"));
  self->area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", LEAST_HEIGHT, "vexpand", TRUE, "accessible-role",
                            GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_accessible_update_relation(GTK_ACCESSIBLE(self->area), GTK_ACCESSIBLE_RELATION_LABELLED_BY, self->caption, NULL,
                                 -1);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->area), draw, self, NULL);
}

static void finalize(GObject *object) {
  pair_values_clear(&RIFFLE_PAIR_VIEW(object)->picture.values);
  G_OBJECT_CLASS(pair_view_parent_class)->finalize(object);
}

static void pair_view_class_init(PairViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "pairview");
}

PairView *pair_view_new(GtkWidget *button, gboolean has_picture) {
  PairView *self = g_object_new(pair_view_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  gtk_box_append(GTK_BOX(self), box_new(GTK_ORIENTATION_HORIZONTAL, 6, self->caption, button, NULL));
  gtk_box_append(GTK_BOX(self), self->area);
  if (has_picture)
    return self;
  gtk_widget_set_visible(self->area, FALSE);
  /* A caption without a picture holds labels, which may be of any length. */
  g_object_set(self->caption, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "lines", CAPTION_LINES, NULL);
  gtk_box_append(GTK_BOX(self), label_new_wrapping("There is no picture, since a run with groups keeps no pairs. "
                                                   "To see them, run without groups.",
                                                   "caption dim-label"));
  return self;
}

/* Frees `values`, which are in the order of their bytes. Returns them in the user's order, with each row rolled. */
static double *arrange_bits(double *values, const guint32 *places, gint64 count, gint64 row_bits, gint64 distance) {
  double *arranged = g_new(double, count);
  for (gint64 bit = 0; bit < count; bit++) {
    gint64 column = (bit + distance % row_bits + row_bits) % row_bits;
    /* A place counts from a byte's lowest bit, and the values from its highest. */
    arranged[bit - bit % row_bits + column] = values[places[bit] ^ 7];
  }
  g_free(values);
  return arranged;
}

static gboolean read_pair(PairPicture *picture, const MatchList *list, const MatchRow *pair, gint32 shift,
                          GError **error) {
  PairValues *values = &picture->values;
  picture->shape = list->pairs->scoring.shape;
  picture->row_bits = list->rotations.row_bits;
  if (!pair_reader_read(list->pairs, pair->probe, (guint64)pair->record, values, error))
    return FALSE;
  if (picture->row_bits == 0 && !picture->shape.is_masked)
    return TRUE;
  g_autofree guint32 *places = gallery_dup_bit_places(list->spec.gallery, error);
  if (!places)
    return FALSE;
  gint64 count = picture->shape.dimension, row_bits = picture->row_bits ? (gint64)picture->row_bits : count;
  values->probe = arrange_bits(values->probe, places, count, row_bits, shift * (gint64)list->rotations.shift_bits);
  values->record = arrange_bits(values->record, places, count, row_bits, 0);
  values->count = (gsize)count;
  return TRUE;
}

static void append_difference(GString *text, const PairPicture *picture) {
  gsize differing = 0, hidden = 0;
  for (gsize i = 0; i < picture->values.count; i++) {
    differing += pair_picture_differs(picture, i);
    hidden += pair_picture_hides(picture, i);
  }
  g_string_append_printf(text, ": %s of %s %s differ", count_text(differing).text,
                         count_text(picture->shape.dimension - hidden).text,
                         picture->shape.type == ELEMENT_BITS ? "bits" : "values");
  if (hidden > 0)
    g_string_append_printf(text, ". The masks hide %s more, in blue", count_text(hidden).text);
}

/* A member is set against its cluster's first record, and the first against the second. */
static MatchRow pair_in_cluster(const MatchList *list, guint match) {
  const MatchRow *member = match_list_get(list, match);
  gboolean has_next = match + 1 < list->rows->len && member[1].probe == member->probe;
  return (guint64)member->record == member->probe && has_next ? member[1] : *member;
}

static void show_pair(PairView *self, const MatchList *list, guint match) {
  gboolean is_member = list->spec.kind == RESULTS_CLUSTERS;
  MatchRow pair = is_member ? pair_in_cluster(list, match) : *match_list_get(list, match);
  gint32 shift = match_list_get_shift(list, match);
  g_autoptr(GError) error = NULL;
  if (!read_pair(&self->picture, list, &pair, shift, &error)) {
    pair_values_clear(&self->picture.values);
    label_set(self->caption, error->message);
    return;
  }
  self->picture.probe_title = is_member ? "First" : "Probe";
  self->picture.record_title = is_member ? "Other" : "Record";
  g_autoptr(GString) caption = g_string_new(NULL);
  if (is_member)
    g_string_printf(caption, "Records %" G_GUINT64_FORMAT " and %" G_GINT64_FORMAT, pair.probe, pair.record);
  else
    g_string_printf(caption, "Record %" G_GINT64_FORMAT, pair.record);
  if (list->spec.has_shifts)
    g_string_append_printf(caption, ", at shift %d", shift);
  else if (list->rotations.shifts > 0)
    g_string_append(caption, ", unrotated");
  append_difference(caption, &self->picture);
  label_set(self->caption, caption->str);
}

/* A share is rounded down, so that 100% means every row. */
static double percent_of(double share) {
  return floor(share * 1000 + 1e-9) / 10;
}

static char *dup_group_caption(const MatchList *list, guint match) {
  const MatchRow *row = match_list_get(list, match);
  g_autofree char *probes = match_list_dup_label(list, SIDE_PROBE, row->probe);
  g_autofree char *records = match_list_dup_label(list, SIDE_RECORD, (guint64)row->record);
  if (list->group_score == GROUP_SCORE_VOTES)
    return g_strdup_printf("“%s” has the vote%s of %s row%s of “%s”.", records, row->score == 1 ? "" : "s",
                           count_text((guint64)row->score).text, row->score == 1 ? "" : "s", probes);
  if (list->group_score == GROUP_SCORE_COVERAGE)
    return g_strdup_printf("%g%% of “%s” has a match in “%s”, and %g%% the other way round.", percent_of(row->score),
                           probes, records, percent_of(match_list_get_reverse_score(list, match)));
  g_autofree char *score = match_list_dup_score_text(list, row->score);
  return g_strdup_printf("The best pair of “%s” and “%s” scores %s.", probes, records, score);
}

void pair_view_show(PairView *self, const MatchList *list, guint match) {
  pair_view_clear(self);
  if (list->spec.kind != RESULTS_GROUPS) {
    show_pair(self, list, match);
    return;
  }
  g_autofree char *caption = dup_group_caption(list, match);
  label_set(self->caption, caption);
}

void pair_view_clear(PairView *self) {
  pair_values_clear(&self->picture.values);
  label_set(self->caption, "");
  gtk_widget_queue_draw(self->area);
}
