#include "trace-view/panes/stamp-bar.h"

#include "chart/palette.h"
#include "chart/pen.h"
#include "chart/span.h"
#include "chart/words.h"
#include "widgets/labels.h"

#define NARROWEST_STRETCH 2
#define BAR_HEIGHT 12

typedef struct {
  const char *name, *meaning;
  Span span;
  double opacity;
  /* Set by `add_stretch`. */
  Span whole;
  const Swatch *swatch;
} Stretch;

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data) {
  const Stretch *stretch = data;
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  pen_set_ink(&pen, INK_FAINT);
  pen_fill(&pen, 0, 0, width, height);
  double scale = (width - NARROWEST_STRETCH) / (double)MAX(span_length(stretch->whole), 1);
  pen_set_swatch(&pen, stretch->swatch, stretch->opacity);
  pen_fill(&pen, (double)(stretch->span.begin - stretch->whole.begin) * scale, 0,
           MAX((double)span_length(stretch->span) * scale, NARROWEST_STRETCH), height);
}

static void add_stretch(GtkGrid *grid, int row, const Stretch *stretch) {
  GtkWidget *bar = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", BAR_HEIGHT, "hexpand", TRUE, "valign",
                                GTK_ALIGN_CENTER, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(bar), draw, g_memdup2(stretch, sizeof *stretch), g_free);
  GtkWidget *cells[] = {label_new(stretch->name, "caption dim-label"),
                        label_new(length_text(MAX(span_length(stretch->span), 0)).text, "caption numeric"), bar};
  for (int column = 0; column < (int)G_N_ELEMENTS(cells); column++) {
    gtk_widget_set_tooltip_text(cells[column], stretch->meaning);
    gtk_grid_attach(grid, cells[column], column, row, 1, 1);
  }
}

GtkWidget *stamp_bar_new(const Event *call, const Event *command) {
  Span called = call ? (Span){call->begin, call->end} : (Span){command->queued, command->queued};
  Stretch stretches[] = {
      {"Host call", "The call that enqueued the command, on the host's clock", called, 1},
      {"Queued", "From QUEUED to SUBMIT: the driver held it on the host", {command->queued, command->submitted}, 0.35},
      {"Submitted",
       "From SUBMIT to START: it waited its turn on the device",
       {command->submitted, command->begin},
       0.6},
      {"Running", "From START to END", {command->begin, command->end}, 1},
  };
  GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 2, NULL);
  for (int i = call ? 0 : 1; i < (int)G_N_ELEMENTS(stretches); i++) {
    stretches[i].whole = span_join(called, (Span){MIN(command->queued, command->begin), command->end});
    stretches[i].swatch = i == 0 ? palette_get(ACTIVITY_WAIT) : palette_get_event(command);
    add_stretch(GTK_GRID(grid), i, &stretches[i]);
  }
  return grid;
}
