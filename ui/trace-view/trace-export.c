#include "trace-view/trace-export.h"

#include "io/output.h"
#include "support/error.h"
#include "widgets/labels.h"

#include <cairo-svg.h>

#define PNG_SCALE 2

/* Drawn already. Encoding it takes longer, and is left to whoever writes it. */
typedef struct {
  cairo_surface_t *surface;
  PictureFormat format;
  GByteArray *encoded;
  cairo_status_t status;
  int width, height;
} Picture;

static void picture_free(gpointer data) {
  g_autofree Picture *picture = data;
  cairo_surface_destroy(picture->surface);
  g_byte_array_unref(picture->encoded);
}

static cairo_status_t append_bytes(void *encoded, const unsigned char *bytes, unsigned int length) {
  g_byte_array_append(encoded, bytes, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t encode(Picture *picture) {
  if (picture->format == PICTURE_PNG)
    return cairo_surface_write_to_png_stream(picture->surface, append_bytes, picture->encoded);
  cairo_surface_finish(picture->surface);
  return cairo_surface_status(picture->surface);
}

static gboolean write_picture(gpointer data, const char *path, GError **error) {
  Picture *picture = data;
  g_autoptr(Output) output = output_open(path, error);
  if (!output)
    return FALSE;
  cairo_status_t status = picture->status == CAIRO_STATUS_SUCCESS ? encode(picture) : picture->status;
  if (status != CAIRO_STATUS_SUCCESS)
    return fail(error, RIFFLE_ERROR_USAGE, "cannot draw a picture of %d by %d: %s; zoom in, so that fewer lanes show",
                picture->width, picture->height, cairo_status_to_string(status));
  fwrite(picture->encoded->data, 1, picture->encoded->len, output_get_stream(output));
  return output_commit(output, error);
}

/* It draws straight onto the file's surface: cairo 1.16 never frees a recording that was painted on an SVG. */
Saving export_picture(TimelineView *view, PictureFormat format) {
  g_auto(Chart) chart = timeline_view_lay_out(view);
  int width = gtk_widget_get_width(GTK_WIDGET(view));
  int height = MAX(gtk_widget_get_height(GTK_WIDGET(view)), (int)chart.least_height);
  chart_lay_out(&chart, width, height);
  int scale = format == PICTURE_PNG ? PNG_SCALE : 1;
  Picture *picture = g_new(Picture, 1);
  *picture = (Picture){.format = format, .encoded = g_byte_array_new(), .width = width, .height = height};
  picture->surface = format == PICTURE_PNG
                         ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * scale, height * scale)
                         : cairo_svg_surface_create_for_stream(append_bytes, picture->encoded, width, height);
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(view), cairo_create(picture->surface));
  cairo_scale(pen.cairo, scale, scale);
  pen_set_colour(&pen, &pen.paper, 1);
  pen_fill(&pen, 0, 0, width, height);
  chart_paint(&chart, &pen);
  picture->status = cairo_status(pen.cairo);
  cairo_destroy(pen.cairo);
  return (Saving){write_picture, NULL, picture, picture_free, "Timeline exported"};
}

static void print_text(gpointer text, FILE *stream) {
  fputs(text, stream);
}

Saving export_findings(const Diagnosis *diagnosis, const FixTrial *trial) {
  return (Saving){NULL, print_text, findings_dup_markdown(diagnosis, trial), g_free, "Findings exported"};
}
