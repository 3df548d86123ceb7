/* A timeline view's context menu, which offers what the selection allows. */
#include "trace-view/timeline-private.h"

#include "chart/words.h"

/* A filter's three digits may round a duration up, which would leave its own event out. */
#define ROUNDING_ALLOWANCE 0.995

static void on_zoom_to_selection(GSimpleAction *action, GVariant *unused, gpointer self) {
  timeline_view_zoom_to_selection(self);
}

static void on_zoom_to_chunk(GSimpleAction *action, GVariant *unused, gpointer self) {
  timeline_view_zoom_to_chunk(self);
}

static void on_partner(GSimpleAction *action, GVariant *unused, gpointer self) {
  timeline_view_go_to_partner(self);
}

static void on_fit(GSimpleAction *action, GVariant *unused, gpointer self) {
  timeline_view_show_span(self, timeline_view_get_whole(self));
}

static void on_measure(GSimpleAction *action, GVariant *times, gpointer self) {
  Span range;
  g_variant_get(times, "(xx)", &range.begin, &range.end);
  timeline_view_pick(self, 0, range);
}

static void on_search(GSimpleAction *action, GVariant *filter, gpointer self) {
  g_signal_emit_by_name(self, "search", g_variant_get_string(filter, NULL));
}

static void on_copy(GSimpleAction *action, GVariant *text, gpointer self) {
  gdk_clipboard_set_text(gtk_widget_get_clipboard(self), g_variant_get_string(text, NULL));
}

static void append(GMenu *menu, const char *label, const char *action, GVariant *target) {
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target_value(item, action, target);
  g_menu_append_item(menu, item);
}

static GMenu *append_section(GMenu *menu) {
  g_autoptr(GMenu) section = g_menu_new();
  g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
  return section;
}

static void append_searches(GMenu *menu, const Event *event) {
  g_autofree char *words = g_strjoin(" ", event_kind_name(event->kind), event_get_name(event), event->label, NULL);
  g_autofree char *similar = g_utf8_make_valid(words, -1);
  ShortText least = length_text((gint64)((double)(event->end - event->begin) * ROUNDING_ALLOWANCE));
  append(menu, "Highlight _Similar Events", "context.search", g_variant_new_string(similar));
  append(menu, "Highlight Those at _Least as Long", "context.search",
         g_variant_new_printf("%s duration >= %s", similar, least.text));
}

static void append_event_items(TimelineView *self, GMenu *menu, const Event *event) {
  GMenu *moves = append_section(menu);
  append(moves, "_Zoom to Event", "context.zoom", NULL);
  if (trace_model_get_selected_chunk(self->model))
    append(moves, "Zoom to C_hunk", "context.zoom-to-chunk", NULL);
  if (event->partner)
    append(moves, event->kind == EVENT_COMMAND ? "_Go to Its Call" : "_Go to Its Command", "context.partner", NULL);
  if (g_signal_has_handler_pending(self, g_signal_lookup("search", timeline_view_get_type()), 0, FALSE))
    append_searches(append_section(menu), event);
  GMenu *rest = append_section(menu);
  if (event->end > event->begin)
    append(rest, "Measure Its _Time", "context.measure", g_variant_new("(xx)", event->begin, event->end));
  append(rest, "_Copy Details", "context.copy", g_variant_new_take_string(event_dup_summary(event, self->origin)));
}

static GMenu *menu_new(TimelineView *self) {
  GMenu *menu = g_menu_new();
  const Event *event = trace_model_get_selected(self->model);
  if (event)
    append_event_items(self, menu, event);
  else if (span_length(trace_model_get_selection(self->model)->range) > 0)
    append(append_section(menu), "_Zoom to Range", "context.zoom", NULL);
  GMenu *general = append_section(menu);
  Span span = timeline_view_get_span(self);
  append(general, "_Measure What Is in View", "context.measure", g_variant_new("(xx)", span.begin, span.end));
  append(general, "Show _Everything", "context.fit", NULL);
  return menu;
}

static GtkWidget *popover_new(TimelineView *self) {
  static const GActionEntry entries[] = {
      {.name = "zoom", .activate = on_zoom_to_selection},
      {.name = "zoom-to-chunk", .activate = on_zoom_to_chunk},
      {.name = "partner", .activate = on_partner},
      {.name = "fit", .activate = on_fit},
      {.name = "measure", .activate = on_measure, .parameter_type = "(xx)"},
      {.name = "search", .activate = on_search, .parameter_type = "s"},
      {.name = "copy", .activate = on_copy, .parameter_type = "s"},
  };
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "context", G_ACTION_GROUP(actions));
  GtkWidget *popover = gtk_popover_menu_new_from_model(NULL);
  g_object_set(popover, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
  gtk_widget_set_parent(popover, GTK_WIDGET(self));
  return popover;
}

void timeline_menu_show(TimelineView *self, double x, double y) {
  if (!self->menu)
    self->menu = popover_new(self);
  g_autoptr(GMenu) menu = menu_new(self);
  gtk_popover_menu_set_menu_model(GTK_POPOVER_MENU(self->menu), G_MENU_MODEL(menu));
  gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){(int)x, (int)y, 1, 1});
  gtk_popover_popup(GTK_POPOVER(self->menu));
}
