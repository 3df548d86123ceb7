/* An HDF5 file: its datasets by their paths, and what ann-benchmarks says of them. */
#include "gallery/container/hdf5/dataset.h"
#include "support/printable.h"

#include <string.h>

/* H5F_ACC_RDONLY, whose macro would call libhdf5 directly. */
#define READ_ONLY 0U
#define MAX_ATTRIBUTE_BYTES 256

typedef struct {
  hid_t file;
  hid_t link_access; /* with which no link leads out of the file */
  gboolean met_external_link;
} Hdf5File;

/* The values of the attribute `distance`. */
static const struct {
  const char *distance, *metric;
  gboolean is_of_bits;
} distances[] = {
    {"euclidean", "l2"},
    {"angular", "cosine"},
    {"hamming", "hamming", TRUE},
    {"jaccard", "tanimoto", TRUE},
    {"cosine", "cosine"},
    {"dot", "dot"},
    {"ip", "dot"},
};

static herr_t stop_at_external_link(const char *parent_file, const char *parent_group, const char *target_file,
                                    const char *target_object, unsigned *flags, hid_t access, void *state) {
  ((Hdf5File *)state)->met_external_link = TRUE;
  return -1;
}

static hid_t open_object(Hdf5File *state, const char *name) {
  state->met_external_link = FALSE;
  return hdf5.H5Oopen(state->file, name, state->link_access);
}

/* What cannot be opened is listed too, since it may be the array that is meant. */
static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *data) {
  Container *container = data;
  g_auto(Hdf5Handle) object = open_object(container->state, name);
  if (object < 0 || hdf5.H5Iget_type(object) == H5I_DATASET)
    g_ptr_array_add(container->names, g_strdup(name));
  return g_cancellable_is_cancelled(container->reading->cancellable);
}

static gboolean file_open(Container *container, GError **error) {
  const char *label = source_get_name(container->file);
  g_autofree char *path = source_dup_open_path(container->file);
  if (!path)
    return refuse(container->file, error, "is HDF5, which cannot be read from gzip or a pipe; save it as a plain file");
  if (!hdf5_enter(container->file, error))
    return FALSE;
  Hdf5File *state = container->state = g_new0(Hdf5File, 1);
  state->link_access = hdf5.H5Pcreate(*hdf5.H5P_CLS_LINK_ACCESS_ID_g);
  state->file = H5I_INVALID_HID;
  if (hdf5.H5Pset_elink_cb(state->link_access, stop_at_external_link, state) >= 0)
    state->file = hdf5.H5Fopen(path, READ_ONLY, H5P_DEFAULT);
  if (state->file < 0 || hdf5.H5Lvisit(state->file, H5_INDEX_NAME, H5_ITER_INC, list_link, container) < 0)
    return hdf5_refuse(label, error);
  return !g_cancellable_set_error_if_cancelled(container->reading->cancellable, error);
}

static hid_t open_dataset(Container *container, const Member *member, GError **error) {
  Hdf5File *state = container->state;
  hid_t dataset = open_object(state, container->names->pdata[member->index]);
  if (dataset < 0 && state->met_external_link)
    (void)refuse_member(member, error,
                        "is a link to another file, and Riffle reads only the files that you name; name that file");
  else if (dataset < 0)
    hdf5_refuse(member->label, error);
  return dataset;
}

static gboolean file_describe(Container *container, Member *member, GError **error) {
  g_auto(Hdf5Handle) dataset = open_dataset(container, member, error);
  return dataset >= 0 && hdf5_describe_dataset(dataset, member, error);
}

/* NULL where the file has no attribute of that name that is one string. */
static char *dup_attribute(const Hdf5File *state, const char *name) {
  g_auto(Hdf5Handle) attribute = hdf5.H5Aopen(state->file, name, H5P_DEFAULT);
  if (attribute < 0)
    return NULL;
  g_auto(Hdf5Handle) type = hdf5.H5Aget_type(attribute), space = hdf5.H5Aget_space(attribute);
  if (hdf5.H5Tget_class(type) != H5T_STRING || hdf5.H5Sget_simple_extent_npoints(space) != 1 ||
      hdf5.H5Tget_size(type) >= MAX_ATTRIBUTE_BYTES)
    return NULL;
  if (hdf5.H5Tis_variable_str(type) <= 0) {
    char text[MAX_ATTRIBUTE_BYTES] = {0};
    return hdf5.H5Aread(attribute, type, text) >= 0 ? g_strstrip(g_strdup(text)) : NULL;
  }
  char *text = NULL;
  char *copy = hdf5.H5Aread(attribute, type, (void *)&text) >= 0 ? g_strdup(text) : NULL;
  hdf5.H5free_memory(text);
  return copy;
}

/* ann-benchmarks calls its gallery `train` and its probes `test`, and names their metric in an attribute. */
static gboolean take_benchmark_facts(const Container *container, Member *member, GError **error) {
  const char *name = container->names->pdata[member->index];
  if (!g_str_equal(name, "train") && !g_str_equal(name, "test"))
    return TRUE;
  if (member->header.axes == 1 && container_has_array(container, "size_train"))
    return refuse_member(
        member, error,
        "holds sparse sets, as lists of their members, and Riffle reads only dense arrays; save a bool "
        "array with a row for each set");
  g_autofree char *distance = dup_attribute(container->state, "distance");
  for (gsize i = 0; distance && i < G_N_ELEMENTS(distances); i++) {
    if (g_ascii_strcasecmp(distance, distances[i].distance) == 0) {
      member->header.metric = distances[i].metric;
      member->header.metric_is_of_bits = distances[i].is_of_bits;
    }
  }
  if (!distance || member->header.metric || container->reading->options->content != CONTENT_UNKNOWN)
    return TRUE;
  g_autofree char *shown = printable_dup_line(distance);
  return fail(
      error, RIFFLE_ERROR_USAGE,
      "%s: its file names the distance '%s', which Riffle does not know; give --metric l2, cosine, dot, hamming "
      "or tanimoto",
      member->label, shown);
}

static Source *file_open_array(Container *container, Member *member, guint64 rows, GError **error) {
  g_auto(Hdf5Handle) dataset = open_dataset(container, member, error);
  if (dataset < 0 || !take_benchmark_facts(container, member, error))
    return NULL;
  return hdf5_open_dataset(container, dataset, member, rows, error);
}

static void file_close(Container *container) {
  Hdf5File *state = container->state;
  if (!state)
    return;
  hdf5_handle_close(state->file);
  hdf5_handle_close(state->link_access);
  hdf5_remove_lzf();
  hdf5_leave();
  g_free(state);
}

const ContainerKind hdf5_container = {
    .open = file_open, .describe = file_describe, .open_array = file_open_array, .close = file_close};
