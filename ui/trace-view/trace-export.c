#include "trace-view/trace-export.h"

#include "formats/output.h"
#include "support/error.h"

#include <cairo-svg.h>

#define PNG_SCALE 2

typedef struct {
  char *path, *text;
  cairo_surface_t *recording;
  PictureFormat format;
  int width, height;
} Export;

static void export_free(gpointer data) {
  g_autofree Export *export = data;
  g_free(export->path);
  g_free(export->text);
  cairo_surface_destroy(export->recording);
}

/* The stream remembers a failure, which committing reports. */
static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned int length) {
  fwrite(bytes, 1, length, stream);
  return CAIRO_STATUS_SUCCESS;
}

static gboolean write_picture(const Export *export, FILE *stream, GError **error) {
  gboolean is_png = export->format == PICTURE_PNG;
  int scale = is_png ? PNG_SCALE : 1;
  cairo_surface_t *surface =
      is_png ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, export->width * scale, export->height * scale)
             : cairo_svg_surface_create_for_stream(write_bytes, stream, export->width, export->height);
  cairo_t *cairo = cairo_create(surface);
  cairo_scale(cairo, scale, scale);
  cairo_set_source_surface(cairo, export->recording, 0, 0);
  cairo_paint(cairo);
  cairo_destroy(cairo);
  cairo_status_t status =
      is_png ? cairo_surface_write_to_png_stream(surface, write_bytes, stream) : cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  return status == CAIRO_STATUS_SUCCESS ||
         fail(error, RIFFLE_ERROR_USAGE, "cannot draw a picture of %d by %d: %s; zoom in, so that fewer lanes show",
              export->width, export->height, cairo_status_to_string(status));
}

static gboolean write_file(const Export *export, GError **error) {
  g_autoptr(Output) output = output_open(export->path, error);
  if (!output || (export->recording && !write_picture(export, output_get_stream(output), error)))
    return FALSE;
  if (export->text)
    fputs(export->text, output_get_stream(output));
  return output_commit(output, error);
}

static void write_in_thread(GTask *task, gpointer source, gpointer export, GCancellable *cancellable) {
  GError *error = NULL;
  if (write_file(export, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void start(Export export, gpointer source, GAsyncReadyCallback callback) {
  g_autoptr(GTask) task = g_task_new(source, NULL, callback, NULL);
  g_task_set_task_data(task, g_memdup2(&export, sizeof export), export_free);
  g_task_run_in_thread(task, write_in_thread);
}

void export_picture(TimelineView *view, PictureFormat format, const char *path, gpointer source,
                    GAsyncReadyCallback callback) {
  g_auto(Chart) chart = timeline_view_lay_out(view);
  int width = gtk_widget_get_width(GTK_WIDGET(view));
  int height = MAX(gtk_widget_get_height(GTK_WIDGET(view)), (int)chart.least_height);
  chart_lay_out(&chart, width, height);
  cairo_surface_t *recording =
      cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, &(cairo_rectangle_t){0, 0, width, height});
  g_auto(Pen) pen = timeline_view_make_pen(view, cairo_create(recording));
  pen_set_colour(&pen, &pen.paper, 1);
  pen_fill(&pen, 0, 0, width, height);
  chart_paint(&chart, &pen);
  cairo_destroy(pen.cairo);
  start((Export){g_strdup(path), NULL, recording, format, width, height}, source, callback);
}

void export_text(const char *text, const char *path, gpointer source, GAsyncReadyCallback callback) {
  start((Export){g_strdup(path), g_strdup(text)}, source, callback);
}
