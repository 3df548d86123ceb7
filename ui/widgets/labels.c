#include "widgets/labels.h"

#define PEN_FONT_SCALE 0.85

GtkWidget *label_new(const char *text, const char *classes) {
  g_auto(GStrv) names = g_strsplit(classes, " ", -1);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "css-classes", names, NULL);
  label_set(GTK_LABEL(label), text);
  return label;
}

/* Setting the same text would still lay the window out again. */
void label_set(GtkLabel *label, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  if (!g_str_equal(gtk_label_get_text(label), valid))
    gtk_label_set_text(label, valid);
}

GtkWidget *label_new_wrapping(const char *text, const char *classes) {
  GtkWidget *label = label_new(text, classes);
  g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, NULL);
  return label;
}

GtkWidget *heading_new_for(const char *text, GtkWidget *control) {
  GtkWidget *label = label_new(text, "heading");
  g_object_set(label, "use-underline", TRUE, "mnemonic-widget", control, NULL);
  gtk_accessible_update_relation(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_RELATION_LABELLED_BY, label, NULL, -1);
  return label;
}

GtkWidget *icon_button_new(const char *icon, const char *name) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name, "has-frame", FALSE,
                                   "valign", GTK_ALIGN_CENTER, NULL);
  widget_set_accessible_name(button, name);
  return button;
}

GtkWidget *label_new_shrinking(const char *text, const char *classes) {
  GtkWidget *label = label_new(text, classes);
  g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "hexpand", TRUE, NULL);
  return label;
}

void widget_set_accessible_name(GtkWidget *widget, const char *name) {
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GtkWidget *widget_with_class(GtkWidget *widget, const char *name) {
  gtk_widget_add_css_class(widget, name);
  return widget;
}

Pen pen_for_widget(GtkWidget *widget, cairo_t *cairo) {
  Pen pen = {cairo, gtk_widget_create_pango_layout(widget, NULL)};
  GtkStyleContext *style = gtk_widget_get_style_context(widget);
  gtk_style_context_get_color(style, &pen.ink);
  gtk_style_context_lookup_color(style, "view_bg_color", &pen.paper);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_scale_new(PEN_FONT_SCALE));
  pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
  pango_layout_set_attributes(pen.text, attributes);
  return pen;
}

GtkWidget *box_new(GtkOrientation orientation, int spacing, ...) {
  GtkWidget *box = gtk_box_new(orientation, spacing);
  va_list children;
  va_start(children, spacing);
  for (GtkWidget *child = NULL; (child = va_arg(children, GtkWidget *));)
    gtk_box_append(GTK_BOX(box), child);
  va_end(children);
  return box;
}

GtkWidget *scroller_new(GtkWidget *child) {
  GtkWidget *viewport = g_object_new(GTK_TYPE_VIEWPORT, "child", child, "scroll-to-focus", TRUE, NULL);
  return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", viewport, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
}

GtkWidget *side_pane_new(GtkWidget *child, int width) {
  GtkWidget *pane = scroller_new(child);
  g_object_set(pane, "width-request", width, "hexpand", FALSE, "css-classes", (const char *[]){"side-pane", NULL},
               NULL);
  return pane;
}

void progress_bar_show(GtkProgressBar *bar, double fraction) {
  if (fraction < 0)
    gtk_progress_bar_pulse(bar);
  else
    gtk_progress_bar_set_fraction(bar, fraction);
}

GtkProgressBar *progress_bar_new(void) {
  GtkWidget *bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "pulse-step", 0.02, NULL);
  gtk_widget_add_css_class(bar, "osd");
  widget_set_accessible_name(bar, "Progress");
  return GTK_PROGRESS_BAR(bar);
}

void box_clear(GtkBox *box) {
  for (GtkWidget *child = NULL; (child = gtk_widget_get_first_child(GTK_WIDGET(box)));)
    gtk_box_remove(box, child);
}

void action_set_enabled(gpointer map, const char *name, gboolean enabled) {
  g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), enabled);
}
