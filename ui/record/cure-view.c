#include "record/cure-view.h"

#include "record/unsaved.h"
#include "trace-view/panes/trial-card.h"
#include "trace-view/side-by-side.h"
#include "widgets/labels.h"

#define RECORDING_KEY "recording"

static void on_save(GtkWidget *button, Page *page) {
  recording_save_as(g_object_get_data(G_OBJECT(button), RECORDING_KEY), page);
}

static GtkWidget *save_button_new(Page *page, Recording *cured) {
  GtkWidget *button = gtk_button_new_with_mnemonic("Save Cured _Trace…");
  gtk_widget_set_halign(button, GTK_ALIGN_START);
  g_object_set_data_full(G_OBJECT(button), RECORDING_KEY, g_object_ref(cured), g_object_unref);
  g_signal_connect(button, "clicked", G_CALLBACK(on_save), page);
  return button;
}

GtkWidget *cure_view_new(Page *page, const FixTrial *result, Recording *before, Recording *cured) {
  /* A shelf of its own offers only the two that the trial is about. */
  GListStore *shelf = g_list_store_new(recording_get_type());
  SideBySide *view = side_by_side_new(shelf);
  g_object_set_data_full(G_OBJECT(view), "shelf", shelf, g_object_unref);
  side_by_side_choose(view, before, cured);
  GtkWidget *caption = label_new_wrapping("Those times are of the whole program, with no recorder. The figures below "
                                          "are of the two traces, without start-up.",
                                          "caption dim-label");
  side_by_side_add_note(
      view, box_new(GTK_ORIENTATION_VERTICAL, 8, trial_card_new(result), caption, save_button_new(page, cured), NULL));
  return GTK_WIDGET(view);
}
